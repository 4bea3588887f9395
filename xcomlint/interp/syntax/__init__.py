"""The meaning of each kind of statement and expression."""
