"""Turns that no hook saw: reading transcripts and messages, and recording those that are new."""
