"""Checks issued credit memos against their attachments and the credit policy."""
