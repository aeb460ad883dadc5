"""The names that rates and bars use, which an imported sheet may not take."""

from fxflow.bars.minutes import MARKET_OBJECTS
from fxflow.errors import InputError
from fxflow.fx.store.inventory import own_objects
from fxflow.settings import Settings


def require_not_ours(settings: Settings, schema: str, table: str) -> None:
    """Even where they do not exist yet, since a sync would then refuse to make them."""
    datasets = {"landing": settings.landing_dataset, "commons": settings.commons_dataset}
    ours = {name.format_map(datasets).lower() for name in own_objects()}
    ours |= {f"market.{name}" for name in MARKET_OBJECTS}
    if f"{schema}.{table}".lower() in ours:
        raise InputError(f"{schema}.{table} is fxflow's own. Choose another --table.")
