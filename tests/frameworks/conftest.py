from tests.serving.projects import project

__all__ = ["project"]

# Each file needs its framework, and runs only when it is named, as its nox session does.
collect_ignore_glob = ["test_*.py"]
