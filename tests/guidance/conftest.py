import time
from pathlib import Path

import pandas as pd
import pytest

from tests.provider_server import LATITUDE, LONGITUDE, Server, observations
from weatherbp.config import load_settings
from weatherbp.guidance import fetching

NOW = int(pd.Timestamp("2025-03-01T14:20Z").timestamp())


@pytest.fixture
def server(monkeypatch):
    """A provider on loopback, whose clock is also this computer's."""
    server = Server(NOW)
    monkeypatch.setattr(time, "time", lambda: float(server.now))
    monkeypatch.setattr(fetching, "PAUSE", 0)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def station(server, tmp_path, monkeypatch):
    """Writes home/station.yaml for a provider, with readings up to now, and gives its settings."""
    monkeypatch.chdir(tmp_path)

    def write(provider, days=5, more=""):
        Path("home").mkdir(exist_ok=True)
        observations(server.now, days).to_csv("home/station.csv", index=False)
        Path("home/station.yaml").write_text(
            f"data: station.csv\ntimezone: America/New_York\nlatitude: {LATITUDE + 0.00123}\nlongitude: {LONGITUDE}\n"
            f"provider: {provider}\nprovider_url: {server.url}\n{more}"
        )
        return load_settings("home/station.yaml")

    return write
