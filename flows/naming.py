from collections.abc import Callable

from prefect.runtime import flow_run

from fxflow.listing import summary


def named_after_pairs(verb: str) -> Callable[[], str]:
    """Names a run for Prefect's UI, as in "backfill USDEUR, GBPEUR"."""

    def name() -> str:
        pairs = flow_run.parameters.get("pairs") or "all pairs"
        return f"{verb} {summary(pairs.split(',') if isinstance(pairs, str) else pairs)}"

    return name
