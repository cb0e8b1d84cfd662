"""The engine that needs no model: it keeps the few sentences of which it is sure."""
