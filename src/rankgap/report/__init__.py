"""Results, and their words and pictures."""
