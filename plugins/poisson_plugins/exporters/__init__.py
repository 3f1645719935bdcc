"""Writers of tasks for other programs, a module each."""
