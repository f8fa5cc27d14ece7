"""What an invoice billed, what credits have taken from it, and what the policy allows a line."""
