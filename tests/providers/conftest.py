from tests.runs.conftest import project  # noqa: F401
