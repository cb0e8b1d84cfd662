"""Editing an agent's settings files and skill links, and leaving the rest of them as they are."""
