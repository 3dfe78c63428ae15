"""Training recipes and the embedded model."""
