"""The credit policy, and the pure functions that apply it."""
