"""`nox` runs the checks that need only Python. `nox --list` shows the further sessions."""

import os
import sys
from pathlib import Path

import nox

nox.options.sessions = ["lint", "tests"]
nox.options.default_venv_backend = "none"

ROOT = Path(__file__).parent


def install(session: nox.Session, *requirements: str) -> None:
    """Install pinned versions beside nox, so that all sessions share one environment."""
    if sys.prefix == sys.base_prefix:
        session.error("run nox from a virtual environment, since it installs packages beside itself")
    session.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    session.run(
        sys.executable, "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", ".[dev]", *requirements
    )


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on everything, strict mypy on the source, and the import layers."""
    install(session)
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports", "--no-cache")


@nox.session
def tests(session: nox.Session) -> None:
    """The tests that need only Python."""
    install(session)
    session.run("pytest", "-q", "-n", "auto", *session.posargs)
