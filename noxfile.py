"""`nox` runs the checks that need only Python. `nox --list` shows the further sessions."""

import os
import sys
from pathlib import Path

import nox

nox.options.sessions = ["lint", "tests"]
nox.options.default_venv_backend = "none"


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


@nox.session
def browser(session: nox.Session) -> None:
    """The HTML card in headless Chromium and Firefox, which must be on PATH."""
    install(session, "playwright")
    session.run("pytest", "-q", "-m", "browser", *session.posargs)


@nox.session
def terminal(session: nox.Session) -> None:
    """The guided session in tmux, which must be on PATH."""
    install(session)
    session.run("pytest", "-q", "-m", "terminal", *session.posargs)


@nox.session
def ray(session: nox.Session) -> None:
    """Bulk generation on a local Ray cluster, with loopback alone, since Ray looks for an address."""
    install(session, "ray")
    isolated = ("unshare", "--map-root-user", "--net", "sh", "-c")
    session.run(*isolated, "ip link set lo up && pytest -q -m ray")


#: What generating and judging import. docs/training.md has the same recipe.
LIGHT = ("click", "jsonschema-rs", "msgspec", "pluggy", "tiktoken")
TORCH = "torch==2.13.0"
NOTHING_LEAVES = {
    "DO_NOT_TRACK": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "OTEL_SDK_DISABLED": "true",
    "RAY_USAGE_STATS_ENABLED": "0",
    "WANDB_MODE": "disabled",
}


def install_lightly(session: nox.Session) -> None:
    session.install(*LIGHT)
    session.install("--no-deps", "litellm>=1.115,<2", ".")


def test_trainer(session: nox.Session, **env: str) -> None:
    """Run the session's file of tests/trainers, with loopback alone (Linux) and all reporting off."""
    session.install("pytest")
    isolated = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
    tests = ("pytest", "-q", "--confcutdir", "tests/trainers", f"tests/trainers/test_{session.name}.py")
    session.run(*isolated, *tests, *session.posargs, env=NOTHING_LEAVES | env, external=True)


@nox.session(venv_backend="venv")
def light(session: nox.Session) -> None:
    """Generating, judging and a curriculum, with only the packages of the manual's light install."""
    install_lightly(session)
    test_trainer(session)


@nox.session(venv_backend="venv")
def trl(session: nox.Session) -> None:
    """Real SFT and GRPO steps in TRL, on a tiny model with random weights."""
    session.install(TORCH, "trl==1.21.*")
    install_lightly(session)
    test_trainer(session)


@nox.session(venv_backend="venv")
def verl(session: nox.Session) -> None:
    """verl's dataset and agent loop worker, against a stub of its server."""
    # verl imports the last four without asking for them. TRL is here for its chat templates.
    session.install(TORCH, "verl==0.9.*", "cachetools", "fastapi", "pillow", "uvicorn")
    session.install("--no-deps", "trl==1.21.*")
    install_lightly(session)
    test_trainer(session)


@nox.session(venv_backend="venv")
def inspect(session: nox.Session) -> None:
    """`inspect eval` against the stand-in, and its viewer in Chromium, which must be on PATH."""
    session.install("inspect-ai", "openai", "aiohttp", "playwright")
    install_lightly(session)
    test_trainer(session)


@nox.session(venv_backend="venv")
def openenv(session: nox.Session) -> None:
    """OpenEnv's client, from an environment without this package, against a server from nox's own."""
    session.install("openenv==0.10.*")
    test_trainer(session, SERVER_PYTHON=sys.executable)


@nox.session(python=["3.11", "3.12", "3.13"], venv_backend="venv")
def pythons(session: nox.Session) -> None:
    """The tests, golden task ids included, on a built wheel under each supported Python."""
    session.install(".[dev]")
    session.run("pytest", "-q", "-n", "auto", *session.posargs)


def framework(session: nox.Session, *requirements: str) -> None:
    """Run the tests that are named after the session, with its framework installed for real."""
    session.install("-e", ".", "pytest", "hypothesis", *requirements)
    session.run("pytest", "-q", f"tests/frameworks/test_{session.name}.py", *session.posargs)
    session.run("python", "checks/agent_overhead.py")


@nox.session(venv_backend="uv|venv")
def openai_agents(session: nox.Session) -> None:
    """`serve --agent` with the OpenAI Agents SDK."""
    framework(session, "openai-agents")


@nox.session(venv_backend="uv|venv")
def pydantic_ai(session: nox.Session) -> None:
    """`serve --agent` with pydantic-ai."""
    framework(session, "pydantic-ai-slim[openai,mcp]")


@nox.session(venv_backend="uv|venv")
def langgraph(session: nox.Session) -> None:
    """`serve --agent` with LangGraph."""
    framework(session, "langgraph", "langchain", "langchain-openai")


@nox.session
def corpus(session: nox.Session) -> None:
    """`nox -s corpus -- FOLDER`: how a folder of tool files is read, and the tasks that it gives."""
    install(session)
    for check in ("corpus", "corpus_tasks"):
        session.run("python", f"checks/{check}.py", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Time every verb and public call, beside the peers. `nox -s bench -- --help` has the options."""
    install(session)
    session.run("python", "-m", "bench", *session.posargs)
