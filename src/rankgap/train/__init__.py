"""Draws the prior, and fits the weights of `auto` to it."""
