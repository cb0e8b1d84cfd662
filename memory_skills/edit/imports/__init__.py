"""Bringing in what other tools remember: their instruction files, memory folders and exports."""
