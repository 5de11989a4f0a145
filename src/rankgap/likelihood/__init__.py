"""The likelihood ratio tests."""
