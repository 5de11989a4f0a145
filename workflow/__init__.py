"""The workflow's Python. `load.py` makes it importable as `rankgap_workflow`."""
