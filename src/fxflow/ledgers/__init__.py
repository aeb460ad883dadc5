"""Files of amounts: converted to one currency, revalued at a period's end, or translated."""

from fxflow.ledgers.conversion import convert

__all__ = ["convert"]
