"""From a `Table` to a `Spectrum`."""
