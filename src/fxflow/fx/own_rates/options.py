"""What a user can say about a table of rates, where the table does not show it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class RateColumns:
    """Which columns of a table of rates to read, each by its name or number.

    Args:
        date_column: The name or number of the column of dates.
        from_column: The currency of which the rate prices one unit.
        to_column: The currency that the rate is in.
        pair_column: Both currencies, as in USDEUR or USD/EUR.
        rate_column: The rates.
        through_column: The last day that each rate is good for.
        per_column: How many units each rate is for, such as 100.
    """

    date_column: str | None = None
    from_column: str | None = None
    to_column: str | None = None
    pair_column: str | None = None
    rate_column: str | None = None
    through_column: str | None = None
    per_column: str | None = None
