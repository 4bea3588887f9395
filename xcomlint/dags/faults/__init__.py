"""Code that cannot work as written, which is recorded on the spot as a misuse."""
