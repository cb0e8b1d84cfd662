"""The three engines: offline, a litellm model, and the Claude Code command line."""
