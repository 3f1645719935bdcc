"""Secrets are taken out of what is stored of an agent."""

import pytest

from poisson_tasks.serving.secrets import without_secrets


@pytest.mark.parametrize(
    "line",
    [
        "cannot reach postgresql+psycopg://app:tulip@db.test:5432/shop",
        "redis://:p@ss/tulip@cache.test",
        "https://tulip@git.test/repo",
        "dial app:tulip@tcp(db.test:3306)/shop",
        "GET https://api.test/v1?page=2&api_key=tulip",
        "Server=db;User Id=app;Password=tulip;",
        "{'user': 'app', 'password': 'red tulip'}",
        '{\\"client_secret\\": \\"tulip\\"}',
        "Authorization: Bearer tulip",
        "Incorrect key sk-proj-tulip_a81Kd02mZq7Lw93Xb",
        "agent --db-password 'red tulip'",
    ],
)
def test_a_secret_is_known_by_its_place_or_its_look(line):
    assert "tulip" not in without_secrets(line)


@pytest.mark.parametrize(
    ("name", "value", "printed"),
    [
        ("DATABASE_URL", "mysql://app:red%20tulip@db.test/shop", "red tulip"),
        ("CONNECTION", "host=db.test password=tulip", "tulip"),
        ("DB_PASS", "tulip", "tulip"),
        ("PGPASSWORD", "red/tulip", "red%2Ftulip"),
        ("SIGNING_KEY", "-----BEGIN-----\ntulip\n-----END-----", "tulip"),
        ("SHOP", "red-tulip", "red-tulip"),
    ],
)
def test_a_secret_is_known_by_the_variable_that_holds_it(monkeypatch, name, value, printed):
    monkeypatch.setenv(name, value)
    assert without_secrets(f"{printed} was refused", every_variable=True) == f"${name} was refused"


@pytest.mark.parametrize(
    "line",
    [
        "KeyError: 'record_id'",
        "ConnectError: http://localhost:8000/v1/users/a@b.test",
        "python agent.py --model gpt-5-nano-2025-08-07 --max-tokens 100",
        "npx some-agent@1.2.3",
    ],
)
def test_what_explains_a_crash_is_kept(line):
    assert without_secrets(line) == line


def test_a_reply_keeps_what_its_task_shows_and_loses_the_rest(monkeypatch):
    monkeypatch.setenv("AUTH_MODE", "basic")
    reply = "You are on the Basic plan. Your locker key: K-77. Turkey: $1,240.50."
    shown = '{"tier":"basic plan","locker":"K-77"}'
    assert without_secrets(f"{reply} password=tulip", public=shown) == f"{reply} password=[hidden]"
