"""One day's rate, set by decision. It is logged as a rate of the source `override`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Context, Decimal

from fxflow.days import DAY, EARLIEST, Window
from fxflow.errors import InputError, NoRateError
from fxflow.fx.order import OVERRIDE
from fxflow.fx.own_rates.plausibility import doubt
from fxflow.fx.pairs import Pair
from fxflow.fx.queries.locks import require_open
from fxflow.fx.sql import sql
from fxflow.fx.store.inventory import Inventory
from fxflow.fx.store.protocol import Reader, Warehouse
from fxflow.fx.store.writing import leased, publish_batch
from fxflow.fx.sync.batch import Batch, parse_reason
from fxflow.fx.sync.replies import PLACES, Checked
from fxflow.settings import Settings

# Covering all time, an override never keeps a later source waiting.
ALWAYS = Window(EARLIEST, date(2999, 12, 31))


@dataclass(frozen=True)
class Change:
    pair: str
    date: date
    #: The override that was set or removed.
    rate: Decimal
    #: What a source gives for that day, if any does.
    published: Decimal | None
    source: str | None


def parse_rate(value: Decimal | float | str | None) -> Decimal:
    if value is None:
        raise InputError("Give the rate after the pair, or add --remove to take an override away.")
    text = value.strip() if isinstance(value, str) else f"{Decimal(str(value)):f}"
    digits = rf"[0-9]{{1,12}}(\.[0-9]{{1,{PLACES}}}0*)?|\.[0-9]{{1,{PLACES}}}"
    if not re.fullmatch(digits, text) or not Decimal(text):
        raise InputError(
            f"{text[:40]!r} is not a rate. Write a number above zero, as in 1.0825, with no "
            f"commas and at most 12 digits before the point and {PLACES} after it."
        )
    return Decimal(text)


def put(
    settings: Settings, pair: Pair, day: date, rate: Decimal, reason: str, *, confirm: bool = False
) -> Change:
    reason = parse_reason(reason)
    with leased(settings) as (warehouse, lease):
        with warehouse.reading() as reader:
            standing = _standing(warehouse, reader, pair, day)
            nearest = _nearest_published(reader, pair, day)
        if nearest and not confirm:
            _require_plausible(pair, rate, *nearest)
        standing.pop(pair, None)
        series = [_series(pair, day, rate, good_through=day), *_withdrawals(standing, day)]
        publish_batch(warehouse, lease, Batch("override", series, reason=reason))
    return _change(pair, day, rate, nearest)


def remove(settings: Settings, pair: Pair, day: date, reason: str) -> Change:
    reason = parse_reason(reason)
    with leased(settings) as (warehouse, lease):
        with warehouse.reading() as reader:
            if not (standing := _standing(warehouse, reader, pair, day)):
                raise InputError(
                    f"{pair} has no override on {day}. "
                    f"`fxflow rates {pair} --revisions` lists those that it has."
                )
            [(stored, rate)] = standing.items()
            nearest = _nearest_published(reader, stored, day)
        batch = Batch("override", _withdrawals(standing, day), reason=reason)
        publish_batch(warehouse, lease, batch)
    return _change(stored, day, rate, nearest)


def _standing(warehouse: Warehouse, reader: Reader, pair: Pair, day: date) -> dict[Pair, Decimal]:
    """The override of the pair or its inverse, on a day that may be changed."""
    if not Inventory(warehouse, reader).coverage():
        raise NoRateError(f"There are no rates in {warehouse.location} yet. Run `fxflow sync`.")
    require_open(reader, Window(day, day))
    rows = reader.rows(sql("overrides"), first=day, last=day)
    found = {Pair.named(row["pair"]): row["rate"] for row in rows}
    return {each: rate for each, rate in found.items() if set(each) == set(pair)}


def _nearest_published(reader: Reader, pair: Pair, day: date) -> tuple[date, str, Decimal] | None:
    for row in reader.rows(sql("nearest_published"), **pair._asdict(), day=day):
        above, below = row["factor_1"] * row["factor_2"], row["divisor_1"] * row["divisor_2"]
        return row["date"], row["source"], Context(12).divide(above, below).normalize()
    return None


def _require_plausible(pair: Pair, rate: Decimal, day: date, source: str, usual: Decimal) -> None:
    if why := doubt(float(rate), float(usual)):
        raise InputError(
            f"{rate:f} {why} {source}'s {usual:f} on {day}. {pair} is how much {pair.quote} one "
            f"{pair.base} buys. If the rate is right as it is, add --confirm."
        )


def _withdrawals(standing: Mapping[Pair, Decimal], day: date) -> list[Checked]:
    return [_series(pair, day, rate, good_through=day - DAY) for pair, rate in standing.items()]


def _series(pair: Pair, day: date, rate: Decimal, *, good_through: date) -> Checked:
    return Checked(
        *(OVERRIDE, pair, f"{OVERRIDE} {pair}", Window(day, day), {day: rate}, rate, ALWAYS, None),
        good_through={day: good_through},
        is_from_start=True,
    )


def _change(
    pair: Pair, day: date, rate: Decimal, nearest: tuple[date, str, Decimal] | None
) -> Change:
    source, published = nearest[1:] if nearest and nearest[0] == day else (None, None)
    return Change(str(pair), day, rate, published, source)
