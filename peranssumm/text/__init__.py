"""Plain text: sentences, words and quotes."""
