"""Noise laws, the edge of the bulk, and the gap conditions."""
