"""Bars around one noon, and what is stored of them."""

from datetime import UTC, datetime, timedelta

from fxflow.bars import bar_store_for
from fxflow.settings import Settings

NOON = datetime(2024, 3, 15, 12, tzinfo=UTC)


def at(minute, second=0):
    return NOON + timedelta(minutes=minute, seconds=second)


def bar(close, volume=1):
    return (50, max(50, close), min(50, close), close, volume)


def sql(text):
    with bar_store_for(Settings(), None).database.querying() as connection:
        return connection.run(text)


def stored(fields="ts, close, volume"):
    return sql(f"SELECT {fields} FROM market.bars_1m ORDER BY symbol, ts")
