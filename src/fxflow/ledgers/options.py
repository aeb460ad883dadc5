"""The keywords of the functions that read a file of amounts, which are their commands' options."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import date
from typing import Any, TypedDict

from fxflow.files.options import ColumnOptions, Mark, Order, ReadOptions
from fxflow.fx.store.replay import Viewpoint


class SharedOptions(TypedDict, total=False):
    as_known_at: str | date | None
    source: str | Sequence[str] | None
    amount_column: str | Sequence[str] | None
    debit_column: str | None
    credit_column: str | None
    sign_column: str | None
    date_column: str | None
    currency_column: str | None
    date_order: Order | None
    decimal: Mark | None
    header_row: int | None
    worksheet: str | None
    encoding: str | None
    delimiter: str | None


def refuse_unknown(function: str, options: Mapping[str, Any], known: type) -> None:
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"{function}() got an unexpected keyword argument {min(unknown)!r}")


def viewpoint_of(options: SharedOptions) -> Viewpoint:
    return Viewpoint.of(options.get("as_known_at"), options.get("source"))


def reading_of(options: SharedOptions) -> ReadOptions:
    return ReadOptions(**_for(ReadOptions, options))


def columns_of(options: SharedOptions) -> ColumnOptions:
    amounts = options.get("amount_column") or ()
    several = (amounts,) if isinstance(amounts, str) else tuple(amounts)
    return ColumnOptions(**_for(ColumnOptions, {**options, "amount_column": several}))


def _for(kind: type[ReadOptions | ColumnOptions], options: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: options.get(field.name) for field in fields(kind)}
