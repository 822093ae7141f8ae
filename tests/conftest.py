import os
import shlex
import socket
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests.alert_server import Inbox
from weatherbp.cli.main import main

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, before NumPy is imported
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Fail any test that would ask a real provider, before the request is made."""
    from weatherbp.guidance.providers.client import Client

    request = Client._request_in_time

    def guarded(client, url, headers):
        if not client.settings.provider_url or urlsplit(url).hostname != "127.0.0.1":
            pytest.fail(f"A test may reach only its own server, and asked for {url}; set provider_url.")
        return request(client, url, headers)

    monkeypatch.setattr(Client, "_request_in_time", guarded)


@pytest.fixture
def inbox(monkeypatch):
    """A destination for alerts. With it, a test fails if it tries any address that is not `reachable`."""
    refused = []

    def guard(call, address_of):
        def guarded(*arguments, **options):
            if address_of(*arguments) not in server.reachable:
                refused.append(address_of(*arguments))
                raise OSError("A test may reach only its own server.")
            return call(*arguments, **options)

        return guarded

    with Inbox() as server:
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(socket, "getaddrinfo", guard(socket.getaddrinfo, lambda host, port, *_: (host, port)))
        monkeypatch.setattr(socket.socket, "connect", guard(socket.socket.connect, lambda _, address: address))
        yield server
    assert refused == []


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command line in an empty folder and check its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0):
        words = [*shlex.split(words[0]), *map(str, words[1:])]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
