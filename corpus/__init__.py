"""The keyed corpus."""
