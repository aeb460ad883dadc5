"""Events for automations to act on: one for each cause, however many pairs it touches."""

from collections.abc import Sequence
from zlib import crc32

from prefect.context import FlowRunContext
from prefect.events import emit_event

from fxflow.errors import FxflowError
from fxflow.fx.pairs import Pair
from fxflow.fx.sync.outcomes import SyncFailedError, by_cause, gist
from fxflow.listing import summary

#: A run's label, which lists the causes that earlier tries sent an alert for.
ALERTED = "fxflow.alerted"


def alert(status: str, cause: str, pairs: Sequence[Pair] = (), covered: object = None) -> None:
    """`status` is failed or stale. With no pairs, the whole run stopped."""
    if _mark(cause, pairs) in _alerted():
        return
    emit_event(
        f"fxflow.pair.{status}",
        {
            "prefect.resource.id": f"fxflow.pair.{pairs[0] if pairs else 'all'}",
            "prefect.resource.name": summary(pairs) or "every pair",
        },
        payload={
            "status": status,
            "cause": cause,
            "pairs": [str(pair) for pair in pairs],
            "range": str(covered or ""),
        },
    )


def alert_failure(error: FxflowError) -> None:
    if not isinstance(error, SyncFailedError):
        alert("failed", str(error))
        return
    for alike in by_cause(error.outcomes):
        alert("failed", alike[0].error, [each.pair for each in alike], alike[0].covered)


def alerted_with(error: FxflowError) -> str:
    """The label for the try after the one that ended in this error."""
    if isinstance(error, SyncFailedError):
        marks = {_mark(first.error, [first.pair]) for first, *_ in by_cause(error.outcomes)}
    else:
        marks = {_mark(str(error), ())}
    return " ".join(sorted({*_alerted(), *marks}))


def _alerted() -> list[str]:
    context = FlowRunContext.get()
    labels = context.flow_run.labels if context and context.flow_run else {}
    return str(labels.get(ALERTED, "")).split()


def _mark(cause: str, pairs: Sequence[Pair]) -> str:
    return f"{crc32(gist(cause, *pairs[:1]).encode()):08x}"
