"""The recommended estimator."""
