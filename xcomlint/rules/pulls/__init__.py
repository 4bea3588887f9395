"""What the rules about pulls share."""
