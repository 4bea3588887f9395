"""Which project a path is in, which files it has, and which Airflow runs them."""
