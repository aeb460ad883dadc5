"""Files of amounts: converted to one currency, revalued at a period's end, or translated."""

from fxflow.ledgers.conversion import convert
from fxflow.ledgers.revaluation import revalue
from fxflow.ledgers.translation import translate

__all__ = ["convert", "revalue", "translate"]
