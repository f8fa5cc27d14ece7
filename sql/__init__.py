"""Numbered migrations and named queries."""
