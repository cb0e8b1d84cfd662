"""`init` and `uninstall`: putting memskills into a project and its agents, and taking it out again."""
