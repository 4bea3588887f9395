"""What the rules about pushed values share."""
