"""Readers: each gives a line a reason and a closing date, or says that it is unsure."""
