"""Language: words, sentences, dates and secrets. Knows nothing of the rest of the package."""
