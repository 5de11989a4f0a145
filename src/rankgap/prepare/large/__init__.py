"""Data that are too large for a Gram matrix, and are only ever multiplied by a few vectors."""
