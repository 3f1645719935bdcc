"""The command line: a file for each verb, which parses, calls the library and prints."""

from poisson_tasks.cli.app import main

__all__ = ["main"]
