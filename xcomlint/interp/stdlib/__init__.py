"""Python's built-in types and the parts of its standard library that are followed exactly."""
