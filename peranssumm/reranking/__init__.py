"""Picks the best of many summaries, knowing only a source and its candidates."""
