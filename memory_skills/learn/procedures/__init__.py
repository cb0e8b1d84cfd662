"""Finding what may be a procedure in the talk. `drafter.py` has an engine draft it."""
