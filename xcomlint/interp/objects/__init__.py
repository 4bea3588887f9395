"""Calls, attributes and operators, on the project's functions, classes and modules."""
