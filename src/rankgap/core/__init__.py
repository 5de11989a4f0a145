"""Spectra, blockwise matrices, linear algebra, notes and random streams."""
