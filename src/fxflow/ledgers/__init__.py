"""Converts the amounts in a file or an Arrow table to one currency."""

import logging
from datetime import date
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TypedDict, Unpack, overload

import pyarrow as pa

from fxflow.currencies import parse_unit
from fxflow.days import parse_moment
from fxflow.errors import InputError
from fxflow.files.options import Mark, Order
from fxflow.files.reading import read_table
from fxflow.files.typed import read_frame
from fxflow.files.writing import arrow_batches, replacing, write_csv, writer_for
from fxflow.fx.pricing.basis import Basis, Kind, Length
from fxflow.fx.store import warehouse_for
from fxflow.ledgers.columns import Wanted, check_named_currency
from fxflow.ledgers.conversion import ADDED, Conversion, Summary
from fxflow.ledgers.ledger import Ledger
from fxflow.settings import load_settings

__all__ = ["Options", "Summary", "convert"]

log = logging.getLogger(__name__)

File = str | PathLike[str]


class Options(TypedDict, total=False):
    """The options of `fxflow convert`, where `from_currency` is `--from`."""

    rate: Kind
    by: Length
    fiscal_year_start: int
    as_known_at: str | date | None
    from_currency: str | None
    date_column: str | None
    amount_column: str | None
    currency_column: str | None
    date_order: Order | None
    decimal: Mark | None
    header_row: int | None
    worksheet: str | None
    encoding: str | None
    delimiter: str | None


@overload
def convert(
    source: File | pa.Table, to: str, *, output: None = None, **options: Unpack[Options]
) -> pa.Table: ...
@overload
def convert(
    source: File | pa.Table, to: str, *, output: File | BinaryIO, **options: Unpack[Options]
) -> Summary: ...
def convert(
    source: File | pa.Table,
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
        path = Path(output)
        write = writer_for(path)
        if isinstance(source, str | PathLike) and _is_same_file(Path(source), path):
            raise InputError(f"{path} is the input file. Give the output another name.")
        with replacing(path) as file:
            conversion = _prepare(source, to, options)
            write(file, conversion.header, conversion.parts())
        return conversion.summary
    conversion = _prepare(source, to, options)
    if output is None:
        rows = pa.Table.from_batches(arrow_batches(conversion.header, conversion.parts()))
        return rows.replace_schema_metadata(conversion.metadata)
    write_csv(output, conversion.header, conversion.parts())
    return conversion.summary


def _is_same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def _prepare(source: File | pa.Table, to: str, options: Options) -> Conversion:
    target = parse_unit(to)
    basis = Basis(
        target.currency,
        options.get("rate", "spot"),
        options.get("by", "month"),
        options.get("fiscal_year_start", 1),
        parse_moment(options.get("as_known_at")),
    )
    warehouse = warehouse_for(load_settings())
    conversion = Conversion(_ledger(source, options), target, basis, warehouse)
    if renamed := [name for name in conversion.header[-len(ADDED) :] if name not in ADDED]:
        log.warning("The input has columns of the same names, so see %s.", ", ".join(renamed))
    return conversion


def _ledger(source: File | pa.Table, options: Options) -> Ledger:
    given = {"date": options.get("date_column"), "amount": options.get("amount_column")}
    if (currency := options.get("from_currency")) is None:
        given["currency"] = options.get("currency_column")
    elif options.get("currency_column"):
        raise InputError("Give either --from or --currency-column, not both.")
    else:
        currency = parse_unit(currency).code
    wanted = Wanted(given)
    if not isinstance(source, str | PathLike):
        table = read_frame(source)
    else:
        table = read_table(
            Path(source),
            header_row=options.get("header_row"),
            worksheet=options.get("worksheet"),
            encoding=options.get("encoding"),
            delimiter=options.get("delimiter"),
            recognise=wanted.count_in,
        )
    if currency and Wanted({"currency": None}).count_in(table.header):
        log.warning("Every amount is taken as %s, whatever the currency column says.", currency)
    positions = wanted.positions(table)
    ledger = Ledger(table, positions, currency, options.get("date_order"), options.get("decimal"))
    if given["amount"] is None:
        check_named_currency(table.header[positions["amount"]], ledger.currencies)
    return ledger
