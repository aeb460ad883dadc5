"""The steps of a sync."""

from typing import Any

from prefect.client.schemas import State

from fxflow.errors import SourceError
from fxflow.fx.pairs import Pair
from fxflow.fx.sources.protocol import SheetSource
from fxflow.listing import summary
from fxflow.tasks.runs import running
from fxflow.tasks.step import step

ASK_AGAIN_PAUSES = (2, 10, 30)


class RefusedError(SourceError):
    """The source gave no usable answer for some series. The others have passed."""


class PassingRefusalError(RefusedError):
    """Asking again may help."""


def _refused_in_passing(task: Any, task_run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, PassingRefusalError)


@step("plan")
def plan(run_id: str) -> None:
    running(run_id).plan()


@step("prepare-sheet")
def prepare_sheet(run_id: str, recreate: bool) -> None:
    running(run_id).ensure_sheet(recreate=recreate)


@step("tidy-sheet")
def tidy_sheet(run_id: str) -> None:
    source = running(run_id).source
    assert isinstance(source, SheetSource)
    source.tidy()


@step("snapshot")
def take_snapshot(run_id: str, pairs: list[str], is_delta: bool) -> None:
    running(run_id).snapshot([Pair.named(name) for name in pairs], is_delta=is_delta)


@step("check", retry_condition_fn=_refused_in_passing)
def _check(run_id: str, pairs: list[str]) -> None:
    if refused := running(run_id).check([Pair.named(name) for name in pairs]):
        is_passing = any(each.is_passing for each in refused.values())
        message = f"{summary(refused)}: {next(iter(refused.values())).cause}"
        raise (PassingRefusalError if is_passing else RefusedError)(message)


def check_replies(run_id: str, pairs: list[str]) -> None:
    """Asking again is a retry of the task, so that it shows in Prefect's UI."""
    delays = [running(run_id).settings.retry_pause * times for times in ASK_AGAIN_PAUSES]
    _check.with_options(retries=len(delays), retry_delay_seconds=delays)(run_id, pairs)


@step("publish")
def publish(run_id: str) -> None:
    running(run_id).publish()
