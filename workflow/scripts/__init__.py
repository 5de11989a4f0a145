"""One module for each kind of job: load, call the library, save."""
