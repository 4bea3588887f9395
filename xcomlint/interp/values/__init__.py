"""What expressions evaluate to, and how the values of different paths merge."""
