"""The background process that learns while the hooks return at once."""
