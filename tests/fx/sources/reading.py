from datetime import date

from fxflow import days
from fxflow.days import Window
from fxflow.fx.sources.official import official_source
from fxflow.fx.sync.plan import Fetch
from fxflow.settings import Settings

FEBRUARY = date(2024, 2, 5)


def read(name, *currencies, start=FEBRUARY, known=None, starts=()):
    """Replies by currency: for all of today's currencies unless some are named."""
    source = official_source(name, Settings())
    currency_of = source.publisher.currency_of
    series = list(map(source.publisher.series_of, currencies)) or source.default_pairs()
    (wave,) = source.waves(
        [
            Fetch(each, Window(dict(starts).get(currency_of(each), start), days.today()), known)
            for each in series
        ]
    )
    replies = source.snapshot(wave, is_delta=False).read(series)
    return {currency_of(each): reply for each, reply in replies.items()}
