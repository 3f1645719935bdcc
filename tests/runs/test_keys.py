"""A key goes to its endpoint and nowhere else. Hosts under .test are only ever named to a stand-in proxy."""

import shutil
import ssl
import subprocess

import pytest

from poisson_tasks import Refusal
from poisson_tasks.runs import run
from tests.runs.support import KEY, all_text, settings_for
from tests.standin import Raw, Reply, StandIn, error

KEYED = {"api_key_env": "TEST_KEY"}


@pytest.fixture
def proxy(monkeypatch):
    with StandIn() as server:
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, server.origin)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        yield server


@pytest.mark.parametrize(
    "echo",
    [
        error(400, f"{'x' * 280} {KEY}"),
        error(401, KEY),
        Raw(KEY),
        Reply(KEY),
        Reply(calls=[(KEY, {"k": KEY})]),
    ],
)
def test_an_echoed_key_is_neither_stored_nor_shown(cli, project, echo):
    with StandIn(lambda request: echo, key=KEY) as server:
        options = ("--provider", "vllm", "--model", "m", "--api-key-env", "TEST_KEY", "--max-model-calls", 2)
        cli("init", "--yes", "--base-url", server.url, "--arm", "depth:d1", "--seeds", 1, *options)
        shown = "".join(cli(*words, "--debug").output for words in (["run", "--yes"], ["doctor"]))
    assert server.calls and KEY[:10] not in shown + all_text(project)


def test_a_redirect_is_not_followed():
    with StandIn() as other, StandIn(key=KEY) as server:
        server.script = lambda request: Raw("", 307, {"Location": f"{other.url}/chat/completions"})
        assert "redirect" in run(settings_for(server, model=KEYED)).stopped
    assert other.most_at_once == 0


def test_a_key_does_not_cross_plain_http_to_another_machine(proxy):
    with pytest.raises(Refusal, match="plain HTTP"):
        run(settings_for(proxy, model=KEYED | {"base_url": "http://model.test/v1"}))
    assert proxy.most_at_once == 0


def test_the_proxy_carries_calls_to_other_machines_only(proxy):
    assert run(settings_for(proxy, model={"base_url": "http://model.test/v1"})).complete
    assert {request.headers["host"] for request in proxy.requests} == {"model.test"}
    with StandIn(key=KEY) as local:
        assert run(settings_for(local, model=KEYED)).complete
    assert (proxy.calls, local.calls) == (3, 3)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_certificate_is_trusted_only_through_its_variable(monkeypatch, variable):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    make += " -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(make.split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert", "key")
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    with StandIn(tls=tls) as server:
        assert "SSL_CERT_FILE" in run(settings_for(server, model=KEYED)).stopped
        monkeypatch.setenv(variable, "cert")
        assert run(settings_for(server, model=KEYED)).complete


@pytest.mark.parametrize(("key", "says"), [("", "TEST_KEY is not set"), ("sk-a\nb", "copy the key again")])
def test_an_unusable_key_is_refused_before_anything_is_written(monkeypatch, project, key, says):
    monkeypatch.setenv("TEST_KEY", key)
    with StandIn() as server, pytest.raises(Refusal, match=says):
        run(settings_for(server, model=KEYED))
    assert not list(project.iterdir())
