"""Converting a ledger in 12 currencies, spread over five years, to USD, and revaluing it."""

import csv
import random
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl

from benchmarks.harness import Contender, fxflow, peer, race, run

CURRENCIES = ["EUR", "USD", "GBP", "JPY", "CHF", "CAD", "AUD", "SEK", "NOK", "PLN", "INR", "CNY"]
DAYS = [str(date(2020, 1, 2) + timedelta(days)) for days in range(5 * 365)]
UNIX_TIMES = 1_577_923_200, 1_577_923_200 + len(DAYS) * 86_400


def ledger(
    path: Path, rows: int, delimiter: str = ",", mark: str = ".", *, is_unix: bool = False
) -> Path:
    chance = random.Random()
    with path.open("w") as file:
        print("id", "date", "amount", "currency", "memo", sep=delimiter, file=file)
        for row in range(rows):
            amount = f"{chance.randrange(-(10**6), 10**7) / 100:.2f}".replace(".", mark)
            day = str(chance.randrange(*UNIX_TIMES)) if is_unix else chance.choice(DAYS)
            cells = str(row), day, amount, chance.choice(CURRENCIES)
            file.write(f"{delimiter.join(cells)}{delimiter}Invoice {row % 9973}\n")
    return path


def rates_for_peers(path: Path, home: dict[str, str]) -> Path:
    """Ready-made cross rates, which the data-frame scripts are given off the clock."""
    rows = [f"{DAYS[0]},USD,1.0"]
    for code in set(CURRENCIES) - {"USD"}:
        printed = run(Contender(fxflow(f"rates {code}USD --from {DAYS[0]} --format csv"), home))
        found = csv.DictReader(printed.output.splitlines())
        rows += {f"{row['rate_date']},{code},{row['rate']}" for row in found}
    path.write_text("\n".join(["rate_date,currency,rate", *sorted(rows)]))
    return path


def revaluing(clean: Path, home: dict[str, str]) -> None:
    """Each against converting the same file. The aim is at most 1.5 times as long."""
    items = clean.with_name("items.csv")
    pl.read_csv(clean).with_columns(
        account=1000 + pl.col("id") % 50, booked=(pl.col("amount") * 1.1).round(2)
    ).write_csv(items)
    for title, source in {"with booked amounts": items, "priced by their dates": clean}.items():
        files = source, "-o", f"{source}.usd.csv"
        revalue = fxflow(f"revalue --to USD --on {DAYS[-1]}", *files, "--journal", f"{items}.j.csv")
        race(
            f"1,000,000 open items, {title}",
            {
                "fxflow convert": Contender(fxflow("convert --to USD", *files), home),
                "fxflow revalue --journal": Contender(revalue, home),
            },
        )


def main(scratch: Path) -> None:
    home = {"FXFLOW_HOME": str(scratch), "PREFECT_HOME": str(scratch)}
    run(Contender(fxflow("sync --offline"), home))
    rates = rates_for_peers(scratch / "rates.csv", home)
    clean = ledger(scratch / "clean.csv", 10**6)

    def ours(source: Path, kind: str = "csv") -> Contender:
        return Contender(fxflow("convert --to USD", source, "-o", f"{source}.usd.{kind}"), home)

    race(
        "1,000,000 rows",
        {
            "fxflow convert": ours(clean),
            "fxflow, semicolons and decimal commas": ours(
                ledger(scratch / "german.csv", 10**6, ";", ",")
            ),
            "fxflow, Unix times": ours(ledger(scratch / "unix.csv", 10**6, is_unix=True)),
            "CurrencyConverter, Decimal loop": Contender(
                peer("convert_loop", clean, scratch / "loop.csv")
            ),
            "pandas merge_asof, floats": Contender(
                peer("convert_pandas", clean, scratch / "pandas.csv", rates)
            ),
            "Polars join_asof, floats": Contender(
                peer("convert_polars", clean, scratch / "polars.csv", rates)
            ),
        },
        rounds=9,
    )
    with Path(f"{clean}.usd.csv").open() as one, (scratch / "loop.csv").open() as other:
        for row, theirs in zip(csv.DictReader(one), csv.DictReader(other), strict=True):
            # The loop divides first, to 28 digits, so it can miss an exact tie.
            gap = Decimal(row["converted_amount"]) - Decimal(theirs["converted_amount"])
            assert abs(gap) <= Decimal("0.01")
    revaluing(clean, home)
    race(
        "By size",
        {
            "1,000,000 rows": ours(clean),
            "100 rows": ours(ledger(scratch / "small.csv", 100)),
            "10,000,000 rows": ours(ledger(scratch / "large.csv", 10**7)),
        },
    )

    plain, ragged = (ledger(scratch / f"{name}.csv", 10**5) for name in ("plain", "ragged"))
    ragged.write_text(ragged.read_text().replace(",Invoice 7\n", "\n"))
    table = pl.read_csv(plain, try_parse_dates=True)
    table.write_parquet(parquet := scratch / "typed.parquet")
    table.write_excel(workbook := scratch / "typed.xlsx")
    race(
        "100,000 rows, by kind of file",
        {
            "CSV": ours(plain),
            "CSV with ragged rows": ours(ragged),
            "Parquet in and out": ours(parquet, "parquet"),
            "xlsx in, CSV out": ours(workbook),
            "xlsx in and out": ours(workbook, "xlsx"),
        },
    )
