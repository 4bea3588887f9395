"""What a DAG file builds while Airflow parses it: DAGs, groups, tasks and edges."""
