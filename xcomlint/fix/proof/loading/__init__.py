"""Where `load` goes in each kind of reader."""
