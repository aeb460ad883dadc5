"""Whether the rows of a file can be one symbol's one-minute bars."""

import logging
from datetime import timedelta

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.bars import minutes as clock
from fxflow.bars.minutes import FIELDS, MINUTE
from fxflow.errors import InputError
from fxflow.files.cells import Array
from fxflow.files.table import Table

log = logging.getLogger(__name__)

CORRECT_IT = "Correct it, or delete its row."


def refuse_rows(file: Table, numbers: Array, is_wrong: Array, fault: str, advice: str) -> None:
    if len(wrong := numbers.filter(is_wrong)):
        raise InputError(
            f"{file.row_word.title()} {wrong[0]} of {file.name} {fault}. Nothing was imported. "
            f"{advice}"
        )


def minute_bars(rows: pa.Table, file: Table) -> pa.Table:
    """One bar for each minute, in order. `rows` has each one's `number` in the file."""
    for is_wrong, fault in (
        (pc.less(rows["high"], rows["low"]), "has a high below its low"),
        (pc.less(rows["volume"], 0), "has a negative volume"),
    ):
        refuse_rows(file, rows["number"], is_wrong, fault, CORRECT_IT)
    found = _without_repeats(_without_live_quotes(rows, file).sort_by("ts"), file)
    if (last := found["ts"][-1].as_py()) > clock.now() + MINUTE:
        raise InputError(f"{file.name} has a bar in the future, at {last}. Check --timezone.")
    if len(found) > 1 and (step := _shortest_step(found["ts"].combine_chunks())) > MINUTE:
        raise InputError(f"The bars in {file.name} are {step} apart. Export one-minute bars.")
    return found.drop_columns("number")


def _without_live_quotes(rows: pa.Table, file: Table) -> pa.Table:
    # A workbook's times are fractions of a day, and may be a millisecond out.
    times = pc.round_temporal(rows["ts"], unit="second")
    is_between = pc.not_equal(times, pc.floor_temporal(times, unit="minute"))
    whole = rows.set_column(0, "ts", times).filter(pc.invert(is_between))
    is_bar = pc.or_(pc.greater(rows["high"], rows["low"]), pc.greater(rows["volume"], 0))
    refuse_rows(
        file,
        rows["number"],
        pc.and_(is_between, is_bar) if len(whole) else is_between,
        "is not on a whole minute",
        "Export one-minute bars, each with the time at which it starts.",
    )
    if quotes := len(rows) - len(whole):
        log.warning("Rows left out as live quotes, not on a whole minute: %d.", quotes)
    return whole


def _without_repeats(rows: pa.Table, file: Table) -> pa.Table:
    earlier, later = rows[:-1], rows[1:]
    is_repeat = pc.equal(earlier["ts"], later["ts"])
    if not pc.any(is_repeat).as_py():
        return rows
    for name in FIELDS:
        at = pc.index(pc.and_(is_repeat, pc.not_equal(earlier[name], later[name])), True).as_py()
        if at >= 0:
            raise InputError(
                f"{file.row_word.title()}s {earlier['number'][at]} and {later['number'][at]} of "
                f"{file.name} are different bars for {later['ts'][at].as_py():%Y-%m-%d %H:%M} UTC. "
                "Nothing was imported. Delete the wrong one or, if a column tells several symbols "
                "apart, name that column symbol."
            )
    return pa.concat_tables([rows[:1], later.filter(pc.invert(is_repeat))])


def _shortest_step(times: Array) -> timedelta:
    return timedelta(microseconds=pc.min(pc.pairwise_diff(times.cast(pa.int64()))).as_py())
