"""Databases with those tables of WeeWX and Home Assistant that the readers use."""

import json
import sqlite3
from contextlib import closing

import pandas as pd

_HOME_ASSISTANT = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE states_meta (metadata_id INTEGER PRIMARY KEY, entity_id);
    CREATE TABLE state_attributes (attributes_id INTEGER PRIMARY KEY, shared_attrs);
    CREATE TABLE states (entity_id, state TEXT, last_updated_ts FLOAT, attributes_id, metadata_id);
    CREATE INDEX by_sensor ON states (metadata_id, last_updated_ts);
    CREATE TABLE statistics_meta (id INTEGER PRIMARY KEY, statistic_id, unit_of_measurement);
    CREATE TABLE statistics (id INTEGER PRIMARY KEY, metadata_id, start_ts FLOAT, mean, min, max, state, sum);
"""


def weewx(table, name="weewx.sdb"):
    """An archive in US units of a table that `logs.weather` made, whose times are taken as UTC."""
    rows = {
        "dateTime": table.index.asi8,
        "usUnits": 1,
        "inTemp": 70.0,
        "outTemp": table["temperature_c"] * 1.8 + 32,
        "outHumidity": table["humidity_pct"],
        "barometer": table["pressure_hpa"] / 33.8639,
        "windGust": None,
    }
    with closing(sqlite3.connect(name)) as connection:
        types = {"dateTime": "INTEGER PRIMARY KEY", "windGust": "REAL"}
        pd.DataFrame(rows).to_sql("archive", connection, index=False, dtype=types)
    return name


def home_assistant(states, statistics=None, name="home-assistant_v2.db"):
    """`states` has (time, state, unit) by sensor, and `statistics` a unit and rows of (start, mean, state)."""
    with closing(sqlite3.connect(name)) as connection, connection:
        connection.executescript(_HOME_ASSISTANT)

        def add(table, *cells):
            return connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(cells))})", cells).lastrowid

        for sensor, rows in states.items():
            key = add("states_meta", None, sensor)
            for time, state, unit in rows:
                attributes = add("state_attributes", None, json.dumps({"unit_of_measurement": unit}))
                add("states", None, state, pd.Timestamp(time).timestamp(), attributes, key)
        for sensor, (unit, rows) in (statistics or {}).items():
            key = add("statistics_meta", None, sensor, unit)
            for time, mean, state in rows:
                add("statistics", None, key, pd.Timestamp(time).timestamp(), mean, mean, mean, state, state)
    return name
