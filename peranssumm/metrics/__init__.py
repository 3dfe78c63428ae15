"""Scores, equal to those of the PerAnsSumm organisers."""
