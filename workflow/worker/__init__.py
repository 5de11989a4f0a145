"""What runs around a script in a worker process: the user's code, and the record of loads."""
