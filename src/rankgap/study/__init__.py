"""Simulation studies: their design, runs and scores."""
