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


@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    """Which columns of a ledger to read, each by its name or number.

    Args:
        date_column: The name or number of the column of dates.
        amount_column: The column of amounts. Repeat it for several, such as net, tax and gross.
        currency_column: The column of currencies.
        debit_column: The column of debits, where credits have another.
        credit_column: The column of credits.
        sign_column: A column such as D/C or S/H. It makes debits negative.
    """

    date_column: str | None = None
    amount_column: tuple[str, ...] = ()
    currency_column: str | None = None
    debit_column: str | None = None
    credit_column: str | None = None
    sign_column: str | None = None

    def __post_init__(self) -> None:
        if (self.debit_column or self.credit_column) and (self.amount_column or self.sign_column):
            raise InputError(
                "--debit-column and --credit-column give the amount and its sign, so leave out "
                "--amount-column and --sign-column."
            )

    @property
    def names(self) -> list[str | None]:
        sides = self.debit_column, self.credit_column, self.sign_column
        return [self.date_column, *self.amount_column, self.currency_column, *sides]
