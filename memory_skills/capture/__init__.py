"""From raw messages to the redacted journal."""
