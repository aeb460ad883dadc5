"""Loads and queries, as jobs."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from fxflow.gcp.account import sign_in
from fxflow.gcp.bigquery import BigQuery
from fxflow.settings import Settings

TYPED = pa.table(
    {
        "day": [date(2024, 3, 1), None],
        "rate": pa.array([Decimal("0.000063123456789012"), None], pa.decimal128(38, 18)),
        "seen": [datetime(2024, 3, 1, 12, 0, 0, 1, tzinfo=UTC), None],
        "units": [2**62, None],
        "held": [False, None],
        "code": ["", None],
    }
)


@pytest.fixture
def bigquery(cloud):
    bigquery = BigQuery(Settings(), sign_in(Settings()))
    bigquery.ensure_datasets("raw")
    return bigquery


def rows(bigquery, sql):
    return bigquery.query(sql, {}, lambda found: [dict(row.items()) for row in found])


def test_a_load_changes_the_rows_and_nothing_else(bigquery):
    rows(
        bigquery,
        "CREATE TABLE raw.t (day DATE, rate BIGNUMERIC, seen TIMESTAMP, units INT64, held BOOL, "
        "code STRING) PARTITION BY DATE_TRUNC(day, MONTH) CLUSTER BY code "
        "OPTIONS (description = 'Ours', labels = [('team', 'finance')])",
    )
    for loaded in (TYPED, TYPED.slice(1), TYPED.slice(0, 0)):
        bigquery.replace_rows("raw.t", loaded, "US")
        assert rows(bigquery, "SELECT * FROM raw.t ORDER BY day DESC") == loaded.to_pylist()
    table = bigquery._client.get_table("raw.t")
    assert (table.labels, table.description) == ({"team": "finance"}, "Ours")
    assert (table.time_partitioning.field, table.clustering_fields) == ("day", ["code"])


def test_a_table_takes_its_types_from_arrow(bigquery):
    bigquery.create_table("raw.t", TYPED.schema, {})
    kinds = [field.field_type for field in bigquery._client.get_table("raw.t").schema]
    assert kinds[:3] == ["DATE", "BIGNUMERIC", "TIMESTAMP"]
    bigquery.replace_rows("raw.t", TYPED, "US")
    assert rows(bigquery, "SELECT * FROM raw.t ORDER BY day DESC") == TYPED.to_pylist()


def test_a_statement_whose_reply_is_lost_runs_once(bigquery, cloud):
    rows(bigquery, "CREATE TABLE raw.t (n INT64)")
    for call in range(3):
        cloud.bigquery.faults.extend([None] * call + ["lose"])
        rows(bigquery, f"INSERT INTO raw.t (n) VALUES ({call})")
        cloud.bigquery.faults.clear()
    assert rows(bigquery, "SELECT n FROM raw.t ORDER BY n") == [{"n": n} for n in range(3)]
