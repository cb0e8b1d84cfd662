"""From a prompt to the text that the agent reads."""
