"""Running under Airflow: the launcher, what the DAG files share, and the bodies of their tasks."""
