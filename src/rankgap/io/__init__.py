"""From bytes or a frame to a `Table`."""
