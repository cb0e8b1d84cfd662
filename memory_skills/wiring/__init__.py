"""Putting memskills into the hosts' settings, and taking it out again."""
