"""One module for each agent framework, on the public library alone. Each needs the extra of its own name."""
