"""Which facts name which code, and whether that code is still there."""
