"""From the journal to notes, and from notes to facts."""
