"""What a user can say about a file, where the file does not show it."""

from dataclasses import dataclass
from typing import Literal, get_args

from fxflow.errors import InputError

Order = Literal["dmy", "mdy", "ymd"]
Mark = Literal[".", ","]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Every command that reads a file takes these.

    Args:
        header_row: The number of the row that names the columns, or 0 if none does.
        worksheet: The name of the sheet or tab to read.
        date_order: How to read 03/04/2024, where the file does not show it.
        decimal: The decimal mark, where the file does not show it.
        encoding: Of text that is not Unicode, such as cp1251 or shift_jis.
        delimiter: What separates the cells, such as ; or tab.
    """

    header_row: int | None = None
    worksheet: str | None = None
    date_order: Order | None = None
    decimal: Mark | None = None
    encoding: str | None = None
    delimiter: str | None = None

    def __post_init__(self) -> None:
        if (self.header_row or 0) < 0:
            raise InputError(
                f"--header-row {self.header_row} is not a row. The first row is 1, and 0 is none."
            )
        if self.date_order not in (None, *get_args(Order)):
            raise InputError(
                f"{self.date_order!r} is not an order. Use --date-order dmy or --date-order mdy."
            )
        if self.decimal not in (None, *get_args(Mark)):
            raise InputError(
                f"{self.decimal!r} is not a decimal mark. Use --decimal . or --decimal ,"
            )
