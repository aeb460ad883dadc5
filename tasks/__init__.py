"""Prefect tasks: one retryable effect each."""

import logging

from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

from fxflow.network import trust_system_certificates_if_asked


class RunLogHandler(APILogHandler):
    """Sends what plain code logs to the run that called it, if there is one."""

    def emit(self, record: logging.LogRecord) -> None:
        if flow_run.id:
            super().emit(record)


trust_system_certificates_if_asked()
logging.getLogger("fxflow").setLevel(logging.INFO)
logging.getLogger("fxflow").addHandler(RunLogHandler())
