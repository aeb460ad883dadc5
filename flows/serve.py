"""Runs the deployments of prefect.yaml in this process, with no work pool."""

import pkgutil
from typing import Any

import prefect
import yaml
from prefect.client.schemas.objects import ConcurrencyLimitConfig
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Schedule
from prefect.types.entrypoint import EntrypointType

from fxflow.layout import TOP


def definitions() -> list[dict[str, Any]]:
    return list(yaml.safe_load((TOP / "prefect.yaml").read_text())["deployments"])


def serve() -> None:
    prefect.serve(*map(_deployment, definitions()), print_starting_message=False)


def _deployment(definition: dict[str, Any]) -> RunnerDeployment:
    deployment: RunnerDeployment = pkgutil.resolve_name(definition["entrypoint"]).to_deployment(
        name=definition["name"],
        description=definition["description"],
        tags=definition["tags"],
        parameters=definition.get("parameters"),
        schedules=[Schedule(**schedule) for schedule in definition["schedules"]],
        concurrency_limit=ConcurrencyLimitConfig(**definition["concurrency_limit"]),
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    return deployment
