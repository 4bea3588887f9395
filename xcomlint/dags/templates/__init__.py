"""Jinja templates: the pulls in them, and what they do with the pulled values."""
