"""Postgres: inputs, raw replies, results, and what people record."""
