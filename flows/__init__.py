"""The Prefect flows and tasks."""
