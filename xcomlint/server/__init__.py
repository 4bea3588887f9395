"""The language server. Only `xcomlint server` imports it, as it needs the `editor` extra."""
