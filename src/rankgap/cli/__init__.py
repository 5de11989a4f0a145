"""The `rankgap` command."""
