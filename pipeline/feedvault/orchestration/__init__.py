"""Everything about Airflow that need not import it: the launcher, and the bodies of the tasks."""
