"""The built-in readers of tool files."""
