"""What an agent calls on each event. It imports nothing heavy, waits for no lock and calls no model."""
