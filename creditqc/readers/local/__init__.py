"""The local reader."""
