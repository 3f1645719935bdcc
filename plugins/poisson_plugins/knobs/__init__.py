"""The built-in dials, one to a file."""
