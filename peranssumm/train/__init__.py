"""Training. Only the command line imports this package."""
