"""Doing no work twice: a module or a call that ran before is replayed from its recording."""
