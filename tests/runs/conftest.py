import pytest

from tests.runs.support import KEY


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty working folder, one key in TEST_KEY and no other, and short waits between tries."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEST_KEY", KEY)
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("poisson_tasks.runs.calls.BACKOFF", 0.001)
    return tmp_path
