"""Gives each role a column: by what the cells hold, and among several by their names."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from fxflow.files.columns import Column, Kind, columns_of
from fxflow.files.header import is_labels
from fxflow.files.names import Name, parse_name, words
from fxflow.files.questions import Questions
from fxflow.files.table import Table

#: The rank of a name that says nothing, and of one that wins only where no other column fits.
UNKNOWN, LAST = 8, 9
MOST_OFFERED = 30


@dataclass(frozen=True)
class Role:
    #: As in --date-column.
    name: str
    holds: Kind
    #: How well a name suits, from 0 for the best. None for one that rules its column out.
    rank: Callable[[Name], int | None]

    @property
    def option(self) -> str:
        return f"{self.name}-column"


def _date_rank(name: Name) -> int:
    if name.has("later"):
        return LAST
    for rank, meaning in enumerate(("transaction", "booking", "document"), 1):
        if name.has(meaning):
            return rank
    if name.has("date") and not name.qualifiers:
        return 0
    return UNKNOWN - 1 if name.has("date", "time") else UNKNOWN


DATE = Role("date", "dates", _date_rank)


class Chooser:
    """Where the file leaves a choice open, it asks, and goes on with the likeliest column."""

    def __init__(self, table: Table, questions: Questions) -> None:
        self.table = table
        self.questions = questions
        self.columns = columns_of(table)
        self._taken: dict[Column, Role] = {}

    def choose(self, role: Role, given: str | None = None, otherwise: str = "") -> Column | None:
        """`otherwise` is advice for a file that has no such column."""
        if given is not None:
            return self.named(role, given)
        best = self.best(role)
        if len(best) != 1:
            self.ask(role, otherwise=otherwise)
        return self.take(role, best[0]) if best else None

    def named(self, role: Role, given: str) -> Column | None:
        """The column that the user gave, if its cells suit."""
        found = [self.columns[at] for at in _positions(given, self.table.header)]
        if not found and given.isdecimal():
            found = self.columns[int(given) - 1 : int(given)]
        if len(found) != 1:
            fault = f"has {'more than one' if found else 'no'} column {given!r}"
        elif found[0] in self._taken:
            fault = f"has its {self._taken[found[0]].name} in {found[0]}, which cannot serve twice"
        elif not found[0].might_hold(role.holds):
            fault = f"has no {role.holds} in {found[0]}, but cells {found[0].example}"
        else:
            return self.take(role, found[0])
        self.ask(role, found if len(found) > 1 else (), fault=fault)
        return None

    def take(self, role: Role, column: Column) -> Column:
        self._taken[column] = role
        return column

    def ranked(self, role: Role) -> list[tuple[int, Column]]:
        """The free columns that their names do not rule out, best first."""
        ranks = ((role.rank(each.name), each) for each in self.columns if each not in self._taken)
        return sorted(((r, each) for r, each in ranks if r is not None), key=lambda pair: pair[0])

    def best(self, role: Role) -> list[Column]:
        """The columns that fit, and are equal first by name."""
        ranked = self.ranked(role)
        for rank, group in groupby(ranked, key=lambda pair: pair[0]):
            if found := [column for _, column in group if fits(role, column, rank)]:
                return found
        # Its rows will say what is wrong with them.
        return [column for rank, column in ranked if rank == 0]

    def ask(
        self, role: Role, among: Sequence[Column] = (), *, fault: str = "", otherwise: str = ""
    ) -> None:
        ranked = self.ranked(role)
        among = among or [column for rank, column in ranked if fits(role, column, rank)]
        among = among or [each for _, each in ranked if each.texts and each.might_hold(role.holds)]
        name, row = self.table.name, self.table.header_row
        if among:
            fault = fault or f"does not show which column has the {role.name}"
            offers = listed([(each.offer(role.option), each.example) for each in among])
            message = f"{name} {fault}. Name one of these:\n{offers}"
        else:
            shown = ", ".join(f"{each} ({each.example})" for each in self.columns[:MOST_OFFERED])
            lacking = f"{role.name} column" if role.holds == "text" else f"column of {role.holds}"
            message = f"{name} {fault or f'has no {lacking}'}. It has {shown}.{otherwise}"
            if row:
                message += f" If {self.table.row_word} {row} is not the header, use --header-row."
        answers = {f"{role.name}_column": among[0].reference} if among else {}
        self.questions.ask(message, **answers)


def fits(role: Role, column: Column, rank: int) -> bool:
    """A good name makes up for some cells that cannot be read."""
    return column.share(role.holds) >= (1 / 5 if rank < UNKNOWN - 1 else 1 / 2)


def listed(offers: Sequence[tuple[str, str]]) -> str:
    shown = offers[:MOST_OFFERED]
    width = max(len(option) for option, _ in shown)
    return "\n".join(f"  {option:{width}}  {note}" for option, note in shown)


def recogniser(
    roles: Iterable[Role], given: Iterable[str | None]
) -> Callable[[Sequence[str]], int]:
    """For `read_table`: counts the roles, and the names that the user gave, that a row has."""
    wanted, names = list(roles), [name for name in given if name and not name.isdecimal()]

    def recognise(row: Sequence[str]) -> int:
        found = sum(bool(_positions(name, row)) for name in names)
        if is_labels(row):
            parsed = [parse_name(cell) for cell in row if len(cell) < 60]
            ranks = [
                {role.rank(name) for name in parsed} - {None, UNKNOWN, LAST} for role in wanted
            ]
            # One such word is as likely in a title or a memo.
            found += len(ranks) if all(ranks) else 0
        return found

    return recognise


def _positions(given: str, header: Sequence[str]) -> list[int]:
    if given in header:
        return [at for at, name in enumerate(header) if name == given]
    return [at for at, name in enumerate(header) if words(name) == (words(given) or given)]
