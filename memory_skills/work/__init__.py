"""Consolidation, and the background worker that runs it."""
