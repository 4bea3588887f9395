"""What a running task pushes and pulls."""
