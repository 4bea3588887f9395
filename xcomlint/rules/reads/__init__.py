"""What the rules about a reader and the value that it gets have in common."""
