"""Scores every arm against a key, and checks the bands."""
