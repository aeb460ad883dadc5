"""Holds back a large move from an unofficial source until something bears it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from fxflow.fx.pairs import Pair
from fxflow.fx.sync.replies import Checked, Hold, Observation

LARGEST_MOVE = Decimal("0.25")
FIRST_DAYS = 7


def is_near(rate: Decimal, other: Decimal) -> bool:
    return abs(rate - other) <= LARGEST_MOVE * other


@dataclass(frozen=True)
class Guard:
    #: Each series' last published rate from before the days that are being fetched again.
    baselines: Mapping[Pair, Observation]
    #: The latest event for each day that was ever held.
    holds: Mapping[Pair, Sequence[Hold]]
    #: Each series' first published rate, by which a fetch of its whole history is judged.
    firsts: Mapping[Pair, Decimal] = field(default_factory=dict)

    def screen(self, checked: Checked) -> Checked:
        earlier = self.holds.get(checked.series, ())
        waiting = {hold.day: hold.rate for hold in earlier if hold.event == "held"}
        released = {(hold.day, hold.rate) for hold in earlier if hold.event != "held"}
        rates = checked.rates
        last: Decimal | None
        if baseline := self.baselines.get(checked.series):
            since, last = baseline
            rates = {day: rate for day, rate in waiting.items() if day > since} | rates
        else:
            opening = [rates[day] for day in sorted(rates)[:FIRST_DAYS]]
            last = self.firsts.get(checked.series) or _typical(opening)

        suspects, last = _suspects(sorted(rates.items()), last, released)
        holds = [Hold(day, rate, "held") for day, rate in suspects]
        holds += [
            Hold(day, rates[day], "confirmed" if rates[day] == rate else "corrected")
            for day, rate in waiting.items()
            if day in rates and (day, rates[day]) not in suspects
        ]
        is_quote_sound = checked.quote and last and is_near(checked.quote[1], last)
        return replace(checked, holds=holds, quote=checked.quote if is_quote_sound else None)


def _typical(rates: Sequence[Decimal]) -> Decimal | None:
    """What judges a series' first value: the earliest of its rates that most of them bear out."""
    needed = max(2, len(rates) // 2 + 1)
    return next((a for a in rates if sum(is_near(b, a) for b in rates) >= needed), None)


def _suspects(
    observations: Sequence[Observation], last: Decimal | None, released: set[Observation]
) -> tuple[list[Observation], Decimal | None]:
    """The observations to hold, and the last rate that was accepted."""
    held: list[Observation] = []
    unconfirmed: list[Observation] = []
    for observation in observations:
        rate = observation[1]
        if (last and is_near(rate, last)) or observation in released:
            held += unconfirmed
        # A repeat confirms nothing: Google shows Friday's value again on Saturday.
        elif any(rate != suspect and is_near(rate, suspect) for _, suspect in unconfirmed):
            held += [each for each in unconfirmed if not is_near(rate, each[1])]
        else:
            unconfirmed.append(observation)
            continue
        last, unconfirmed = rate, []
    return held + unconfirmed, last


def held_note(checked: Checked) -> str:
    days = [hold.day for hold in checked.holds if hold.event == "held"]
    if not days:
        return ""
    what = str(days[0]) if len(days) == 1 else f"{len(days)} days from {days[0]}"
    return f"held back {what}, over {LARGEST_MOVE:.0%} off the last rate; see `fxflow check`"
