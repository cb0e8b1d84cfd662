"""The engine that asks a language model, and the checks on what it answers."""
