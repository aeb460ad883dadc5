"""Why a row was not converted. Each row keeps the first reason that it is given."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.files.cells import Array

OVERLONG = "The row has more cells than the header, so they may have slipped. Check its quoting."
NO_AMOUNT = "The row has no amount."
TOO_LARGE = "The amount is too large to convert exactly."


def explain(problems: Array, rows: Array, causes: Array, why: Callable[..., str | None]) -> Array:
    """Gives a problem to the `rows` that have none yet, asking `why` once for each cause."""
    if not rows.true_count or not (rows := pc.and_(rows, problems.is_null())).true_count:
        return problems
    distinct = causes.filter(rows).dictionary_encode(null_encoding="encode")
    reasons = pa.array(map(why, distinct.dictionary.to_pylist()), pa.string())
    explained: Array = pc.replace_with_mask(problems, rows, reasons.take(distinct.indices))
    return explained


def flag(problems: Array, rows: Array, why: str) -> Array:
    return explain(problems, rows, rows, lambda _: why)


def unread(role: str, kind: str, text: str | None) -> str:
    return f"{text[:40]!r} is not {kind}." if text and text.strip() else f"The row has no {role}."
