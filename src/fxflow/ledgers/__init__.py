"""Converts the amounts in a file or a table to one currency."""

import codecs
import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import date
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, TypedDict, Unpack, overload

import pyarrow as pa

from fxflow import days
from fxflow.currencies import parse_unit
from fxflow.errors import InputError, NoRateError
from fxflow.files.choosing import DATE, recogniser
from fxflow.files.money_roles import ANY_AMOUNT
from fxflow.files.options import ColumnOptions, Mark, Order, ReadOptions
from fxflow.files.reading import read_table
from fxflow.files.typed import read_frame
from fxflow.files.writing import arrow_batches, format_of, replacing, write_csv, write_parquet
from fxflow.fx.pricing.basis import Basis, Kind, Length
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.replay import Viewpoint
from fxflow.ledgers.conversion import Conversion, Summary
from fxflow.ledgers.ledger import Ledger
from fxflow.settings import load_settings

__all__ = ["Options", "Summary", "convert", "convert_amount"]

log = logging.getLogger(__name__)

File = str | PathLike[str]
#: How far back one amount with no date looks for the latest rate.
SEARCHED_DAYS = 2 * 366


class Options(TypedDict, total=False):
    """The options of `fxflow convert`, where `from_currency` is `--from`."""

    on: str | date | None
    rate: Kind
    by: Length
    years_earlier: int
    fiscal_year_start: int
    as_known_at: str | date | None
    source: str | Sequence[str] | None
    from_currency: str | None
    date_column: str | None
    amount_column: str | Sequence[str] | None
    currency_column: str | None
    debit_column: str | None
    credit_column: str | None
    sign_column: str | None
    date_order: Order | None
    decimal: Mark | None
    header_row: int | None
    worksheet: str | None
    encoding: str | None
    delimiter: str | None


@overload
def convert(
    data: File | pa.Table, to: str, *, output: None = None, **options: Unpack[Options]
) -> pa.Table: ...
@overload
def convert(
    data: File | pa.Table, to: str, *, output: File | BinaryIO, **options: Unpack[Options]
) -> Summary: ...
def convert(
    data: File | pa.Table,
    to: str,
    *,
    output: File | BinaryIO | None = None,
    **options: Unpack[Options],
) -> pa.Table | Summary:
    """The same rows in the same order, each with its amount in `to` or with a `problem`.

    With an `output`, which is a .csv, .xlsx or .parquet path or a binary stream for CSV, the rows
    go there and a summary is returned.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"convert() got an unexpected keyword argument {min(unknown)!r}")
    if isinstance(output, str | PathLike):
        return _convert_into(Path(output), data, to, options)
    conversion = _prepare(data, to, options)
    if output is None:
        rows = pa.Table.from_batches(arrow_batches(conversion.header, conversion.parts()))
        return rows.replace_schema_metadata(conversion.ledger.table.metadata)
    conversion.summary.defused = write_csv(output, conversion.header, conversion.parts())
    return conversion.summary


def convert_amount(amount: str | Decimal, to: str, **options: Unpack[Options]) -> dict[str, Any]:
    """One amount's row: on the day that `on` gives, or else at the latest rate that is final."""
    if on := options.pop("on", None):
        dates = [days.parse_day(on, "--on")]
    else:
        dates = [days.today() - back * days.DAY for back in range(SEARCHED_DAYS)]
    table = pa.table({"date": dates, "amount": [amount] * len(dates)})
    rows: list[dict[str, Any]] = convert(table, to, **options).to_pylist()
    if found := next((row for row in rows if not row["problem"]), None):
        return found
    is_unread = not rows[0]["problem"].startswith("No ")
    raise (InputError if is_unread else NoRateError)(rows[0]["problem"])


def _convert_into(path: Path, data: File | pa.Table, to: str, options: Options) -> Summary:
    format = format_of(path)
    if isinstance(data, str | PathLike) and _is_same_file(Path(data), path):
        raise InputError(f"{path} is the input file. Give the output another name.")
    with replacing(path) as file:
        conversion = _prepare(data, to, options)
        ledger, header, parts = conversion.ledger, conversion.header, conversion.parts()
        if format == "parquet":
            write_parquet(file, header, parts)
        elif format == "xlsx":
            from fxflow.files.workbook_writer import write_workbook
            from fxflow.ledgers.for_excel import with_types

            write_workbook(file, header, with_types(ledger, _reading(options), parts))
        else:
            if ledger.table.is_from_excel:  # Which reads CSV as UTF-8 only after this mark.
                file.write(codecs.BOM_UTF8)
            conversion.summary.defused = write_csv(file, header, parts)
    return conversion.summary


def _is_same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def _prepare(data: File | pa.Table, to: str, options: Options) -> Conversion:
    target = parse_unit(to)
    basis = Basis(
        target.currency,
        options.get("rate", "spot"),
        options.get("by", "month"),
        options.get("fiscal_year_start", 1),
        Viewpoint.of(options.get("as_known_at"), options.get("source")),
        options.get("years_earlier", 0),
    )
    warehouse = warehouse_for(load_settings())
    ledger = _ledger(data, options, months=not basis.is_daily)
    conversion = Conversion(ledger, target, basis, warehouse)
    if renamed := ", ".join(conversion.renamed):
        log.warning("The input has columns of the same names, so see %s.", renamed)
    return conversion


def _ledger(data: File | pa.Table, options: Options, *, months: bool) -> Ledger:
    amounts = options.get("amount_column") or ()
    several: dict[str, Any] = {
        "amount_column": (amounts,) if isinstance(amounts, str) else tuple(amounts)
    }
    named, reading = ColumnOptions(**_for(ColumnOptions, options) | several), _reading(options)
    on = days.parse_day(given, "--on") if (given := options.get("on")) else None
    unit = parse_unit(code) if (code := options.get("from_currency")) is not None else None
    if on and named.date_column:
        raise InputError("Give either --on or --date-column, not both.")
    if isinstance(data, str | PathLike):
        recognise = recogniser([ANY_AMOUNT] if on else [DATE, ANY_AMOUNT], named.names)
        table = read_table(Path(data), reading, recognise=recognise)
    else:
        table = read_frame(data)
    return Ledger(table, named, reading, unit=unit, on=on, months=months)


def _reading(options: Options) -> ReadOptions:
    return ReadOptions(**_for(ReadOptions, options))


def _for(kind: type[ReadOptions | ColumnOptions], options: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: options.get(field.name) for field in fields(kind)}
