"""Values that come from libraries, and how large they are."""
