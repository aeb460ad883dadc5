"""One row's way through BigQuery, Dataform and the SQL functions, in a scratch dataset."""

from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_fixed

from fxflow.errors import WarehouseError
from fxflow.gcp.account import Account
from fxflow.gcp.bigquery import BigQuery
from fxflow.gcp.dataform import Dataform
from fxflow.gcp.dataform_files import PROJECT, project_files
from fxflow.gcp.sheets import spreadsheet_url
from fxflow.settings import Settings

DAY = date(2024, 3, 1)
# Small, and with all the places that a rate keeps, so that any rounding on the way shows.
RATE = Decimal("0.000063938618925831")
AMOUNT, CONVERTED = Decimal(123456789012345), Decimal("7893656586.47")

# As in dataform/, which a test holds them to.
CASTS = ("SAFE_CAST(date AS DATE)", "ROUND(SAFE_CAST(rate AS BIGNUMERIC), 18)")
SHEET_OPTIONS = ("format = 'GOOGLE_SHEETS'", "skip_leading_rows = 1")
FUNCTION = "udf_convert_currency"

SHEET_TABLE = """config {{ type: "operations", hasOutput: true }}
CREATE OR REPLACE EXTERNAL TABLE ${{self()}} (date STRING, rate STRING, block STRING)
OPTIONS (uris = ['{url}'], sheet_range = '{tab}', {options})"""
LOADED_TABLE = 'config { type: "declaration" }'
STAGED = f"""config {{ type: "table" }}
SELECT {CASTS[0]} AS date, {CASTS[1]} AS rate, NUMERIC '{AMOUNT}' AS amount, 'USD' AS currency
FROM ${{ref("fetched")}}
WHERE {CASTS[0]} IS NOT NULL"""


class SheetTab(NamedTuple):
    spreadsheet_id: str
    title: str


class MisreadError(WarehouseError):
    pass


def send(settings: Settings, account: Account, tab: SheetTab | None) -> str:
    """The row is in `tab`, or else goes by a load job. Says what the row passed through."""
    bigquery = BigQuery(settings, account)
    dataform = Dataform(settings, account, "fxflow-doctor-row", project_files(_models(tab)))
    location = bigquery.location_of(settings.landing_dataset, settings.commons_dataset)

    def row_of(columns: str) -> list[tuple[Any, ...]]:
        sql = f"SELECT {columns} FROM `{account.project}`.`{scratch}`.staged AS probe"
        return bigquery.query(sql, {}, lambda rows: [tuple(row.values()) for row in rows])

    def attempt() -> None:
        config = {
            "default_database": account.project,
            "default_schema": scratch,
            "default_location": location,
        }
        dataform.run(config, full_refresh=False, fence=lambda: None)
        ratio = f"`{account.project}`.`{scratch}`.udf_exact_ratio(amount, rate, 1, 1, 1, 2)"
        _require(row_of(f"date, rate, {ratio}"), (DAY, RATE, CONVERTED))

    with bigquery.scratch_dataset(location) as scratch:
        if not tab:
            _load(bigquery, f"{scratch}.fetched", location)
        # BigQuery can find a sheet overloaded, or may read it as it was before the last write.
        Retrying(
            retry=retry_if_exception(
                lambda error: isinstance(error, MisreadError) or "overloaded" in str(error)
            ),
            wait=wait_fixed(15 * settings.retry_pause),
            stop=stop_after_attempt(3 if tab else 1),
            reraise=True,
        )(attempt)
        way = f"a row came whole through {'the sheet' if tab else 'a load job'}, Dataform and"
        if bigquery.routine_description(settings.commons_dataset, FUNCTION) is None:
            return f"{way} udf_exact_ratio. Run this again after a sync, to try {FUNCTION}"
        # Over a table's columns, its subqueries are correlated, which BigQuery may refuse. A
        # currency in itself needs no stored rate.
        function = f"`{account.project}`.`{settings.commons_dataset}`.{FUNCTION}"
        _require(row_of(f"{function}(date, currency, currency, amount)"), (AMOUNT,))
    return f"{way} {FUNCTION}"


def _models(tab: SheetTab | None) -> dict[str, bytes]:
    real = [*PROJECT.glob("includes/*.js"), *PROJECT.glob("definitions/**/udf_exact_ratio.sqlx")]
    fetched = LOADED_TABLE
    if tab:
        url, options = spreadsheet_url(tab.spreadsheet_id), ", ".join(SHEET_OPTIONS)
        fetched = SHEET_TABLE.format(url=url, tab=tab.title, options=options)
    return {path.relative_to(PROJECT).as_posix(): path.read_bytes() for path in sorted(real)} | {
        "definitions/fetched.sqlx": fetched.encode(),
        "definitions/staged.sqlx": STAGED.encode(),
    }


def _load(bigquery: BigQuery, table: str, location: str) -> None:
    import pyarrow as pa

    rows = pa.table({"date": [str(DAY)], "rate": [str(RATE)]})
    bigquery.create_table(table, rows.schema, {})
    bigquery.replace_rows(table, rows, location)


def _require(rows: list[tuple[Any, ...]], expected: tuple[Any, ...]) -> None:
    if rows != [expected]:
        got = "; ".join(", ".join(map(str, row)) for row in rows) or "no row"
        raise MisreadError(
            f"BigQuery gave {got} for a row that should give {', '.join(map(str, expected))}. If "
            "the row came from the sheet, FXFLOW_SOURCE=ecb does without it. Please report this."
        )
