"""Each make of makes.yaml gives the weather that was written into it."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.stations.logs import lines, read, same, weather, write
from weatherbp.config import defaults
from weatherbp.stations import readers, sources
from weatherbp.stations.formats import formats
from weatherbp.stations.names import recognise
from weatherbp.variables import dewpoint

MAKES = yaml.safe_load(Path(__file__).with_name("makes.yaml").read_bytes())
TOLERANCES = {"temperature_c": 0.06, "humidity_pct": 0.6, "pressure_hpa": 0.2}


def export(make, rows=50):
    """The weather, and the bytes in which a make would write it."""

    class Number(float):
        def __format__(self, spec):
            return super().__format__(spec or ".1f").replace(".", make.get("decimal", "."))

    table, written = weather(rows, every=make.get("every", "1h")), []
    for i, (time, t, h, p) in enumerate(table.itertuples()):
        dp, before, days = dewpoint(t, h), time - pd.Timedelta("1h"), (time - pd.Timestamp("1899-12-30")).days
        numbers = {"t": t, "f": t * 1.8 + 32, "k": t + 273.15, "t10": t * 10, "lo": t - 0.4, "hi": t + 0.4}
        numbers |= {"h": h, "fr": h / 100, "dp": dp, "df": dp * 1.8 + 32, "dp10": dp * 10, "x": 21 + i % 3, "y": 40}
        numbers |= {"p": p, "pa": p * 100, "kpa": p / 10, "p10": p * 10, "inhg": p / 33.8639, "mmhg": p / 1.333224}
        numbers |= {"stp": p % 1000, "sd": days, "dayfr": time.hour / 24, "ser": days + time.hour / 24}
        times = {"d": time, "u": int(time.timestamp()), "before": before, "hour_ending": before.hour + 1}
        written.append(make["row"].format(i=i, **times, **{name: Number(value) for name, value in numbers.items()}))
    return table, lines(*filter(None, [make.get("head")]), *written).encode(make.get("encoding", "utf-8"))


@pytest.mark.parametrize("name", MAKES)
def test_a_make_is_read(name):
    table, data = export(MAKES[name])
    found = read(data).table
    assert found.index.tz_localize(None).equals(table.index)
    for column, tolerance in TOLERANCES.items():
        if column[0] in MAKES[name].get("holds", "thp"):
            same(found[column], table[column], tolerance)
        else:
            assert column not in found


def test_every_known_format_has_a_make():
    files = (sources.load_file(Path(write(export(make, 3)[1]))) for make in MAKES.values())
    assert {readers.read_table(file, defaults().read).format.name for file in files} == {"generic", *formats()}


@pytest.mark.parametrize(
    "header",
    [
        *("inTemp", "Temp In", "Soil Moisture (%)", "Feels Like (°C)", "Heat Index", "Wet Bulb Temp", "Wind Chill"),
        *("Temp Flag", "Max Humidity", "Vap Pres (mbar)", "Pressure Trend", "Rain Rate (mm/h)", "Độ ẩm đất"),
    ],
)
def test_a_decoy_is_no_variable(header):
    assert recognise(header) is None
