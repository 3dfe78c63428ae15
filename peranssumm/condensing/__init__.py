"""One short summary of a patient's question or of a clinical report."""
