"""A static linter and DAG analyzer for Apache Airflow's XCom."""

__version__ = "0.2.1"
