"""From what was built and run to the plain model."""
