"""Runs the deployments of a prefect.yaml in this process, with no work pool.

Prefect has no public way to read that file, so this uses the parts of `prefect deploy` that do.
"""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import UUID

import yaml
from prefect.cli.deploy._config import _format_validation_error, _handle_deprecated_schedule_fields
from prefect.cli.deploy._models import PrefectYamlModel
from prefect.cli.deploy._schedules import _schedule_config_to_deployment_schedule
from prefect.cli.deploy._triggers import _initialize_deployment_triggers
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterId
from prefect.client.schemas.objects import ConcurrencyLimitConfig
from prefect.deployments.runner import DeploymentApplyError, RunnerDeployment
from prefect.exceptions import ObjectNotFound, PrefectException
from prefect.runner import Runner
from prefect.runner._deployment_registry import DeploymentRegistry
from prefect.utilities.templating import (
    apply_values,
    resolve_block_document_references,
    resolve_variables,
)
from pydantic import ValidationError

from fxflow.errors import InputError
from fxflow.layout import TOP

USUAL_FILE = Path("prefect.yaml")
AS_WRITTEN = ("description", "version", "parameters", "paused", "enforce_parameter_schema")


def deployments(path: Path | None) -> list[RunnerDeployment]:
    """Those of `path`, else of this folder's prefect.yaml, else of the one that fxflow has."""
    file = path or (USUAL_FILE if USUAL_FILE.exists() else TOP / "prefect.yaml")
    try:
        written = yaml.safe_load(file.read_bytes())
        definitions = PrefectYamlModel.model_validate(written).deployments
    except (OSError, yaml.YAMLError, TypeError) as error:
        raise InputError(f"Cannot read {file}: {error}") from None
    except ValidationError as error:
        raise InputError(
            f"Cannot read {file}. {_format_validation_error(error, written)}"
        ) from None
    found = []
    for each in definitions:
        if not each.name:  # As `prefect deploy --all` does.
            continue
        try:
            found.append(_deployment(each.model_dump(exclude_unset=True, mode="json")))
        except (ValueError, TypeError, ImportError, AttributeError, PrefectException) as error:
            raise InputError(f"Cannot serve {each.name} of {file}: {error}") from None
    if not found:
        raise InputError(f"{file} has no deployment with a name. Add one, or pass --prefect-file.")
    return found


def pool_of(deployment: RunnerDeployment) -> str | None:
    """The work pool that a deployment of this name already runs on."""
    with get_client(sync_client=True) as client:
        try:
            return client.read_deployment_by_name(deployment.full_name).work_pool_name
        except ObjectNotFound:
            return None


def timings(deployment: RunnerDeployment) -> Iterator[str]:
    for each in deployment.schedules or ():
        fields = each.schedule.model_dump() if each.schedule else {}
        when = fields.get("cron") or fields.get("rrule") or f"every {fields.get('interval')}"
        when = " ".join(when.split())
        is_active = each.active and not deployment.paused
        yield f"{when} ({fields.get('timezone') or 'UTC'})" if is_active else "inactive"


def serve(served: list[RunnerDeployment]) -> None:
    # A paused deployment stays paused when it is deployed to a pool.
    runner = Runner(pause_on_shutdown=False)
    registry = runner._deployment_registry = _WithNoPool()
    scheduled = set()
    try:
        for deployment in served:
            added = runner.add_deployment(deployment)
            if deployment.schedules:
                scheduled.add(added)
        asyncio.run(runner.start())
    except DeploymentApplyError as error:
        raise InputError(f"Prefect refused the deployment {deployment.name}: {error}") from None
    except KeyboardInterrupt:
        pass
    finally:
        # Or late runs would pile up. Serving or deploying the file brings the schedules back.
        with get_client(sync_client=True) as client:
            for each in registry.get_deployment_ids() & scheduled:
                for schedule in client.read_deployment_schedules(each):
                    client.delete_deployment_schedule(each, schedule.id)


class _WithNoPool(DeploymentRegistry):
    """Lets go of a deployment that is moved to a work pool while it is being served."""

    def get_deployment_ids(self) -> set[UUID]:
        with get_client(sync_client=True) as client:
            ours = DeploymentFilter(id=DeploymentFilterId(any_=list(super().get_deployment_ids())))
            found = client.read_deployments(deployment_filter=ours)
        return {each.id for each in found if not each.work_pool_name}


def _deployment(written: dict[str, Any]) -> RunnerDeployment:
    # What describes a pool's jobs has no use here, and may name what only a pool's set-up has.
    for key in ("work_pool", "build", "push", "pull"):
        written.pop(key, None)
    definition = asyncio.run(_filled_in(_handle_deprecated_schedule_fields(written)))
    if not definition.get("entrypoint"):
        raise ValueError("it has no entrypoint.")
    limit = definition.get("concurrency_limit")
    if isinstance(limit, dict):
        given = {key: value for key, value in limit.items() if value is not None}
        limit = None
        if "limit" in given:
            limit = ConcurrencyLimitConfig(**{"collision_strategy": "ENQUEUE", **given})
    schedules = [
        DeploymentScheduleCreate(**_schedule_config_to_deployment_schedule(each))
        for each in definition.get("schedules") or ()
        if each
    ]
    return RunnerDeployment.from_entrypoint(
        definition["entrypoint"],
        definition["name"],
        tags=definition.get("tags"),
        schedules=schedules or None,
        concurrency_limit=limit,
        triggers=[*_initialize_deployment_triggers(definition["name"], definition["triggers"])],
        **{key: definition[key] for key in AS_WRITTEN if definition.get(key) is not None},
    )


async def _filled_in(definition: dict[str, Any]) -> dict[str, Any]:
    """With blocks, variables and the environment in place of their placeholders."""
    definition = await resolve_variables(await resolve_block_document_references(definition))
    filled: Any = apply_values(definition, dict(os.environ), remove_notset=False)
    # A trigger's placeholders are for its event to fill in.
    triggers = filled.pop("triggers", None) or []
    return {**apply_values(filled, {}, skip_prefixes=["ctx."]), "triggers": triggers}
