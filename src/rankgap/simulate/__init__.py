"""Generators of data with a known number of factors."""
