"""DAGs that dag-factory builds from YAML, made by the same code as those written in Python."""
