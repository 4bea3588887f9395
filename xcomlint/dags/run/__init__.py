"""Run time: each task's arguments, templates, code and callbacks."""
