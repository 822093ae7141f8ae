"""A server on loopback that answers as the three providers do, with made-up weather in the shape of their replies."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd

HOUR = 3600
LATITUDE, LONGITUDE = 40.7, -74.0
MODIFIED = "Sat, 01 Mar 2025 06:00:00 GMT"


def temperature(seconds):
    """The made-up weather: a daily cycle on a slower wave."""
    hours = np.asarray(seconds) / HOUR
    return (12 + 5 * np.sin((hours - 14) * np.pi / 12) + 4 * np.sin(hours / 17)).round(1)


def iso(seconds, ending="Z"):
    return f"{np.datetime64(int(seconds), 's')}{ending}"


def observations(end, days=5):
    times = end // HOUR * HOUR - np.arange(days * 24)[::-1] * HOUR
    noise = np.random.default_rng(0).normal(0, 0.2, len(times))
    return pd.DataFrame({"time": [iso(t) for t in times], "temperature_c": (temperature(times) + noise).round(2)})


def open_meteo(start, hours=120):
    times = start + np.arange(hours) * HOUR
    return {
        "latitude": LATITUDE + 0.03,
        "longitude": LONGITUDE,
        "utc_offset_seconds": 0,
        "hourly_units": {"time": "iso8601", "temperature_2m": "°C", "wind_speed_10m": "km/h", "precipitation": "mm"},
        "hourly": {
            "time": [iso(t, "")[:-3] for t in times],
            "temperature_2m": temperature(times).tolist(),
            "wind_speed_10m": [18.0] * hours,
            "precipitation": [None] + [0.5] * (hours - 1),
        },
    }


def met_norway(updated):
    """Hourly for two days and then six-hourly, with 0.5 mm of rain an hour."""
    entries = []
    for hour in [*range(48), *range(48, 121, 6)]:
        time = updated // HOUR * HOUR + hour * HOUR
        data = {"instant": {"details": {"air_temperature": float(temperature(time)), "wind_speed": 5.0}}}
        for length in (1, 6) if hour < 48 else (6,):
            data[f"next_{length}_hours"] = {"details": {"precipitation_amount": 0.5 * length}}
        entries.append({"time": iso(time), "data": data})
    units = {"air_temperature": "celsius", "wind_speed": "m/s", "precipitation_amount": "mm"}
    return {
        "geometry": {"type": "Point", "coordinates": [LONGITUDE, LATITUDE, 10]},
        "properties": {"meta": {"updated_at": iso(updated), "units": units}, "timeseries": entries},
    }


def nws(updated):
    start = updated // HOUR * HOUR

    def layer(unit, span, hours, value):
        times = start + np.arange(0, 120, hours) * HOUR
        entries = [{"validTime": f"{iso(t, '+00:00')}/{span}", "value": value(t)} for t in times]
        return {"uom": f"wmoUnit:{unit}", "values": entries}

    return {
        "geometry": {"type": "Polygon", "coordinates": [[[LONGITUDE, LATITUDE], [LONGITUDE, LATITUDE + 0.02]]]},
        "properties": {
            "updateTime": iso(updated, "+00:00"),
            "temperature": layer("degC", "PT1H", 1, lambda t: float(temperature(t))),
            "windSpeed": layer("km_h-1", "P1DT6H", 30, lambda t: 18),
            "quantitativePrecipitation": layer("mm", "PT6H", 6, lambda t: 3),
            "probabilityOfPrecipitation": layer("percent", "P5D", 120, lambda t: 40),
            "windGust": {"values": []},
        },
    }


class Server(ThreadingHTTPServer):
    """`now` is its clock. Its newest run came at `arrived`. `fault` answers in place of a forecast if it is set."""

    def __init__(self, now):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.now = now
        self.arrived = now - HOUR
        self.reply_headers = {"Last-Modified": MODIFIED, "Cache-Control": "public, max-age=1800"}
        self.unchanged = False
        self.lacking = set()
        self.fault = None
        self.requests = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def advance(self, hours):
        """Let time pass, and a new run come."""
        self.now += hours * HOUR
        self.arrived = self.now - HOUR

    def handle_error(self, request, client_address):
        """A client that has given up closes its connection."""

    @property
    def paths(self):
        return [path for path, _ in self.requests]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.now)

    def answer(self, status, body=b"", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def drip(self, opening):
        self.wfile.write(opening)
        while True:
            self.wfile.write(b" ")
            time.sleep(0.02)

    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers))
        address = urlsplit(self.path)
        if address.path == "/data/ecmwf_ifs/static/meta.json":
            start = (server.arrived - 6 * HOUR) // (6 * HOUR) * 6 * HOUR
            self.answer(200, {"last_run_initialisation_time": start, "last_run_availability_time": server.arrived})
        elif address.path.startswith("/points/"):
            self.answer(200, {"properties": {"forecastGridData": "https://api.weather.gov/gridpoints/OKX/33,35"}})
        elif server.fault:
            server.fault(self)
        elif server.unchanged and self.headers["If-Modified-Since"] == MODIFIED:
            self.answer(304, **server.reply_headers)
        else:
            self.answer(*self.forecast(), **server.reply_headers)

    def forecast(self):
        address = urlsplit(self.path)
        if address.path == "/v1/forecast":
            start = int(pd.Timestamp(dict(parse_qsl(address.query))["run"], tz="UTC").timestamp())
            if start in self.server.lacking:
                return 400, {"error": True, "reason": "The requested model run is not available. Model: ecmwf_ifs"}
            return 200, open_meteo(start)
        return 200, (nws if address.path == "/gridpoints/OKX/33,35" else met_norway)(self.server.arrived)
