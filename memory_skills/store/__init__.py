"""Facts on disk: skill files, private state, locks and git history."""
