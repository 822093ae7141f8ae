"""One table, written in random dialects, reads back the same."""

import csv
import gzip
import io
import unicodedata

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stations.logs import native, same, weather

NAMES = [
    ("Date", "Time", "Outdoor Temperature", "Humidity", "Pressure", "Indoor Temperature"),
    ("date", "time", "temp", "rh", "baro", "feels_like"),
    ("Ngày", "Giờ", "Nhiệt độ", "Độ ẩm", "Áp suất", "Nhiệt độ trong nhà"),
    ("Datum", "Uhrzeit", "Außentemperatur", "Luftfeuchtigkeit", "Luftdruck", "Innentemperatur"),
    ("Date", "Heure", "Température", "Humidité relative", "Pression", "Température ressentie"),
    ("Fecha", "Hora", "Temperatura", "Humedad", "Presión", "Temperatura del suelo"),
    ("Data", "Hora", "Temperatura do ar", "Umidade relativa", "Pressão", "Temperatura interna"),
]
DEGREES = {"°C": (1, 0), "°F": (1.8, 32), "K": (1, 273.15)}
PRESSURES = {"hPa": 1, "mbar": 1, "Pa": 100, "kPa": 0.1, "inHg": 1 / 33.8639, "mmHg": 1 / 1.333224}
DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%d-%b-%Y", "%b %d, %Y"]
CLOCKS = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S\N{NO-BREAK SPACE}%p", "%Hh%M"]


@settings(max_examples=80)
@given(st.randoms(use_true_random=True))
def test_a_table_reads_back_from_any_dialect(random):
    pick = random.choice
    table = weather(
        60, pd.Timestamp("2019-01-01") + pd.Timedelta(days=random.randrange(1500)), seed=random.randrange(99)
    )
    date, clock, temperature, humidity, pressure, decoy = pick(NAMES)
    degrees, bars, style = pick([*DEGREES]), pick([*PRESSURES]), pick(["{} ({})", "{} [{}]", "{}, {}", "{} - {}"])
    decimal, minus = pick(".,"), pick("--−")

    def numbers(values):
        return [f"{value:.4f}".rstrip("0").rstrip(".").replace(".", decimal).replace("-", minus) for value in values]

    dates, clocks = table.index.strftime(pick(DATES)), table.index.strftime(pick(CLOCKS))
    columns = [
        *pick([[(date, *dates), (clock, *clocks)], [(date, *(dates + " " + clocks))]]),
        (style.format(temperature, degrees), *numbers(table.temperature_c * DEGREES[degrees][0] + DEGREES[degrees][1])),
        (style.format(humidity, "%"), *numbers(table.humidity_pct)),
        (style.format(pressure, bars), *numbers(table.pressure_hpa * PRESSURES[bars])),
        (style.format(decoy, degrees), *numbers(table.temperature_c + 9)),
    ]
    random.shuffle(columns)
    header, *rows = zip(*columns, strict=True)
    rows = rows[:: pick([1, -1])]
    for _ in range(pick([0, 0, 3])):
        rows.insert(random.randrange(len(rows)), pick([[], [""] * len(header)]))
    titles = pick([[], [["Garden station"], []], [["Exported", "2024-05-01 10:00"], ["Altitude", "120"]]])
    text, spare = io.StringIO(), pick([[], [], [""]])
    quoting, ending = pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), pick(["\n", "\r\n", "\r"])
    writer = csv.writer(text, delimiter=pick(",;\t|"), quoting=quoting, lineterminator=ending)
    writer.writerows([*titles, map(pick([str, str.upper, str.lower]), header), *([*row, *spare] for row in rows)])
    written = text.getvalue()
    if written.encode("cp1252", "replace").count(b"?") or pick([True, False]):
        form = unicodedata.normalize(pick(["NFC", "NFD"]), written)
        data = form.encode(pick(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]))
    else:
        data = written.encode("cp1252")
    found = native(pick([bytes, gzip.compress])(data))
    assert found.index.equals(table.index)
    same(found[table.columns], table, 0.01)
