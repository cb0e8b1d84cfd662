"""Changes that someone asks for: add, correct, forget, approve, purge, undo."""
