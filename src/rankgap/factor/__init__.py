"""Factor solutions: fits, rotations, scores and fit indices."""
