"""How the memory is doing: `status` and `doctor`."""
