"""Where rates come from. Each is imported only when it is chosen."""

from typing import TYPE_CHECKING

from fxflow.errors import InputError
from fxflow.settings import Settings

if TYPE_CHECKING:
    from fxflow.fx.sources.protocol import Source


def source_for(settings: Settings, *, offline: bool = False) -> "Source":
    if settings.source == "ecb":
        from fxflow.fx.sources.ecb import EcbSource

        return EcbSource(settings, offline=offline)
    if offline:
        raise InputError(
            "--offline reads the ECB's history, but the source is googlefinance. Leave it out, or "
            "set FXFLOW_SOURCE=ecb."
        )
    from fxflow.fx.sources.googlefinance.source import GoogleFinanceSource
    from fxflow.gcp.account import sign_in

    return GoogleFinanceSource(settings, sign_in(settings))
