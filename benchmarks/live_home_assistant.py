"""The real Home Assistant records a station, weatherbp forecasts from its database, and its weather entity shows that.

usage: in a Python that Home Assistant supports, which is newer than weatherbp needs,
    pip install homeassistant psutil-home-assistant jsonpath-python
    python benchmarks/live_home_assistant.py [the weatherbp program]

The `hass` program always starts its web server, analytics and a search of the network. So Home Assistant's core is
started here with only the integrations in the manual's configuration.yaml, and any use of the network is refused.
"""

import asyncio
import csv
import io
import json
import re
import socket
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.components.recorder import get_instance
from homeassistant.components.recorder.models import StatisticMeanType
from homeassistant.components.recorder.statistics import async_import_statistics
from homeassistant.config import async_hass_config_yaml
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers.recorder import async_initialize_recorder
from homeassistant.setup import async_setup_component

ROOT = Path(__file__).parents[1]
ZONE = "Asia/Shanghai"
HOURS = 30 * 24
HOURS_OF_STATES = 10 * 24  # As by default, only statistics are kept of the time before.
# By entity: its column in the Beijing record as `inspect` writes it, its unit, and that unit's class.
SENSORS = {
    "sensor.outdoor_temperature": ("temperature_c", "°C", "temperature"),
    "sensor.outdoor_humidity": ("humidity_pct", "%", "unitless"),
    "sensor.outdoor_pressure": ("pressure_hpa", "hPa", "pressure"),
}
STATION = f"""\
data: home-assistant_v2.db
timezone: {ZONE}
max_age: 6h
outputs:
  - {{path: weatherbp.json, format: home-assistant}}
"""
network_uses = []


def refuse_network(event: str, arguments: tuple) -> None:
    is_lookup = event in ("socket.getaddrinfo", "socket.gethostbyname")
    is_traffic = event in ("socket.connect", "socket.bind", "socket.sendto") and arguments[0].family != socket.AF_UNIX
    if is_lookup or is_traffic:
        network_uses.append(event)
        raise OSError("This run has no network.")


async def run(*command: str | Path) -> str:
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    output, _ = await process.communicate()
    if process.returncode:
        raise RuntimeError(f"weatherbp {command[1]} exited with {process.returncode}.")
    return output.decode()


async def start(folder: Path) -> core.HomeAssistant:
    """Home Assistant with the configuration that docs/forecasts.md gives, word for word but for the folder."""
    manual = (ROOT / "docs/forecasts.md").read_text("utf-8")
    (configuration,) = re.findall(r"```yaml\n(command_line:.*?)```", manual, re.S)
    (folder / "configuration.yaml").write_text(configuration.replace("/config/", f"{folder}/"), "utf-8")
    hass = core.HomeAssistant(str(folder))
    loader.async_setup(hass)
    hass.config.skip_pip = True
    config = await async_hass_config_yaml(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    await async_process_ha_core_config(hass, {"time_zone": ZONE})
    async_initialize_recorder(hass)
    for domain in ("homeassistant", "recorder", "command_line", "template"):
        if not await async_setup_component(hass, domain, config):
            raise RuntimeError(f"Home Assistant could not set up {domain}.")
    await hass.async_start()
    await get_instance(hass).async_recorder_ready.wait()
    return hass


async def readings(weatherbp: str) -> dict[int, dict[str, str]]:
    """Rows of the Beijing record by Unix time, moved by whole days so that they end in this hour."""
    table = await run(weatherbp, "inspect", ROOT / "data/beijing.csv.gz", "--native", f"--set=timezone={ZONE}")
    rows = list(csv.DictReader(io.StringIO(table)))
    now = int(time.time()) // 3600 * 3600
    last = int(datetime.fromisoformat(rows[-1]["time"]).timestamp())
    stop = len(rows) - (last - now) % 86400 // 3600
    return dict(zip(range(now - (HOURS - 1) * 3600, now + 1, 3600), rows[stop - HOURS : stop], strict=True))


async def record(hass: core.HomeAssistant, rows: dict[int, dict[str, str]]) -> None:
    """Have the recorder write the rows, the older ones as long-term statistics and the newer ones as states."""
    times = list(rows)
    for entity, (column, unit, unit_class) in SENSORS.items():
        metadata = {
            "statistic_id": entity,
            "source": "recorder",
            "name": None,
            "unit_of_measurement": unit,
            "unit_class": unit_class,
            "mean_type": StatisticMeanType.ARITHMETIC,
            "has_sum": False,
        }
        hours = [
            {"start": datetime.fromtimestamp(second - 3600, UTC), "mean": float(rows[second][column])}
            for second in times[:-HOURS_OF_STATES]
        ]
        async_import_statistics(hass, metadata, hours)
        for second in times[-HOURS_OF_STATES:]:
            attributes = {"unit_of_measurement": unit, "state_class": "measurement"}
            hass.states.async_set(entity, rows[second][column], attributes, force_update=True, timestamp=second)
    await hass.async_block_till_done()
    await get_instance(hass).async_block_till_done()


async def shown_forecast(hass: core.HomeAssistant, kind: str) -> list[dict]:
    request = {"entity_id": "weather.station", "type": kind}
    answer = await hass.services.async_call("weather", "get_forecasts", request, blocking=True, return_response=True)
    return answer["weather.station"]["forecast"]


async def check(hass: core.HomeAssistant, weatherbp: str, folder: Path) -> dict[str, bool]:
    rows = await readings(weatherbp)
    await record(hass, rows)
    config = folder / "station.yaml"
    config.write_text(STATION, "utf-8")
    read = list(csv.DictReader(io.StringIO(await run(weatherbp, "inspect", "-c", config, "--native"))))
    for command in ("train", "forecast"):
        await run(weatherbp, command, "-c", config, "-q")
    written = json.loads((folder / "weatherbp.json").read_text("utf-8"))
    await hass.services.async_call("homeassistant", "update_entity", {"entity_id": "sensor.weatherbp"}, blocking=True)
    await hass.async_block_till_done()

    # Between two states, the reader adds rows that hold the last one.
    by_time = {datetime.fromisoformat(row["time"]).timestamp(): row for row in read}
    is_same = all(
        second in by_time and abs(float(by_time[second][column]) - float(row[column])) < 1e-3
        for second, row in rows.items()
        for column, _, _ in SENSORS.values()
    )
    shown_now = hass.states.get("weather.station").attributes.get("temperature")
    checks = {
        f"the {HOURS} hours read from statistics and states equal those recorded": is_same,
        "the forecast starts from the latest state": datetime.fromisoformat(written["issued"]).timestamp() == max(rows),
        f"the entity shows the latest temperature, {shown_now} °C": shown_now
        == float(rows[max(rows)]["temperature_c"]),
    }
    for kind in ("hourly", "daily"):
        shown = await shown_forecast(hass, kind)
        checks[f"its {len(shown)} {kind} entries equal the file's"] = (
            bool(shown) and shown == written[f"forecast_{kind}"]
        )
    return checks | {"the recorder is still recording": get_instance(hass).recording}


async def main(weatherbp: str, folder: Path) -> bool:
    (folder / "weatherbp.json").touch()  # Home Assistant warns that it is empty until the first forecast.
    hass = await start(folder)
    try:
        checks = await check(hass, weatherbp, folder)
    finally:
        await hass.async_stop()
    checks["nothing tried the network"] = not network_uses
    for claim, holds in checks.items():
        print("ok    " if holds else "FAILED", claim)
    return all(checks.values())


if __name__ == "__main__":
    sys.addaudithook(refuse_network)
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not asyncio.run(main(sys.argv[1] if sys.argv[1:] else "weatherbp", Path(name))))
