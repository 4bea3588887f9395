"""What the rules about Airflow's settings share."""
