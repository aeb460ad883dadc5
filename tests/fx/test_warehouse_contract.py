from dataclasses import replace
from decimal import Decimal

import pytest

from fxflow.days import Window
from fxflow.errors import LeaseError, NoRateError, WarehouseError
from fxflow.fx.pairs import Pair, Series
from fxflow.fx.queries.lookup import Lookup
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.inventory import inventory
from fxflow.fx.sync.outcomes import Counts
from tests.fx.batches import batch, day, series
from tests.user import published

EURUSD = Pair("EUR", "USD")
SERIES = Series("ecb", EURUSD)

RULES = batch(
    series("EURUSD", {"03-01": "1.10", "03-04": "1.20", "03-26": "1.25"}, quote=("03-27", "1.3")),
    series("EURINR", {"03-01": "91.2345"}, through="03-26"),
    series("EURGBP", {"03-01": "0.85", "03-04": "0.86"}, through="03-05"),
    series("USDGBP", {"03-04": "0.7"}),
    series("USDIDR", {"03-01": "16000"}),
    series("USDJPY", {"03-01": "150.30"}),
    series("JPYUSD", {"03-01": "0.0066"}),
    series("IDRCHF", {"03-01": "0.00005512345678"}),
    series("AUDCAD", {"03-01": "2"}),
    series("AUDNZD", {"03-01": "3"}),
    series("USDCAD", {"03-01": "4"}),
    series("USDNZD", {"03-01": "5"}),
    tracked=["GBPINR"],
)


@pytest.fixture
def warehouse(either_warehouse):
    return warehouse_for(either_warehouse)


def publish(warehouse, *checked, full_refresh=False, **options):
    loaded = batch(*checked, **options)
    warehouse.publish(loaded, full_refresh=full_refresh)
    with inventory(warehouse) as held:
        return held.changes(loaded)


def rows(warehouse, sql):
    with warehouse.reading() as reader:
        return [tuple(row.values()) for row in reader.rows(sql)]


def test_routes_and_carrying_forward(warehouse, market):
    market.today = day("03-27")
    warehouse.publish(RULES)
    expected = {
        ("EURINR", "03-01"): ("91.2345", "03-01", "direct"),
        ("IDRCHF", "03-01"): ("0.00005512345678", "03-01", "direct"),
        ("EURUSD", "03-03"): ("1.1", "03-01", "direct"),
        ("EURUSD", "03-04"): ("1.2", "03-04", "direct"),
        ("EURINR", "03-08"): ("91.2345", "03-01", "direct"),
        ("USDEUR", "03-01"): ("0.909090909091", "03-01", "inverse"),
        ("IDRUSD", "03-01"): ("0.0000625", "03-01", "inverse"),
        ("JPYUSD", "03-01"): ("0.0066", "03-01", "direct"),
        ("USDGBP", "03-04"): ("0.7", "03-04", "direct"),
        ("USDGBP", "03-02"): ("0.772727272727", "03-01", "via EUR"),
        # GBP has a later rate than INR, but both legs come from one day.
        ("GBPINR", "03-04"): ("107.334705882", "03-01", "via EUR"),
        ("CADNZD", "03-01"): ("1.25", "03-01", "via USD"),
        ("AUDUSD", "03-01"): ("0.5", "03-01", "via CAD"),
    }
    for (pair, when), (rate, observed, route) in expected.items():
        found = Lookup(warehouse, Pair.named(pair)).rate(day(when))
        assert (found.rate, found.rate_date, found.route) == (Decimal(rate), day(observed), route)

    for pair, when, why in [
        ("EURINR", "02-29", "first stored EURINR rate is from 2024-03-01"),
        ("EURINR", "03-09", "more than 7 days old"),
        ("EURUSD", "03-31", "not fetched yet"),
        ("EURSEK", "03-01", "not stored"),
    ]:
        with pytest.raises(NoRateError, match=why):
            Lookup(warehouse, Pair.named(pair)).rate(day(when))

    latest = Lookup(warehouse, EURUSD).rate()
    assert (latest.rate, latest.is_provisional) == (Decimal("1.3"), True)
    in_view = "SELECT DISTINCT CONCAT(currency_from, currency_to) FROM {commons}.currency_exchange"
    assert {name for (name,) in rows(warehouse, in_view)} == set(map(str, RULES.tracked))


def test_the_conversion_function(warehouse):
    warehouse.publish(RULES)
    cases = [
        ("03-01", "IDR", "USD", "10000000", "625"),
        ("03-01", "USD", "JPY", "10.05", "1511"),
        ("03-03", "eur", "usd", "0.15", "0.17"),
        ("03-03", "EUR", "USD", "-0.15", "-0.17"),
        ("03-01", "GBP", "INR", "999999999999999.99", "107334705882352940.10"),
        ("01-01", "EUR", "EUR", "40", "40"),
        ("03-27", "EUR", "USD", "1", None),  # Only a provisional quote exists.
        ("03-09", "EUR", "INR", "1", None),
    ]
    numeric = "NUMERIC" if "BigQuery" in warehouse.location else "DECIMAL(18, 2)"
    # These column names also occur inside the function, and must not be confused with them.
    ledger = " UNION ALL ".join(
        f"SELECT {n} AS n, DATE '{day(when)}' AS rate_date, '{base}' AS currency,"
        f" '{quote}' AS currency_from, CAST('{amount}' AS {numeric}) AS amount"
        for n, (when, base, quote, amount, _) in enumerate(cases)
    )
    found = rows(
        warehouse,
        "SELECT {commons}.udf_convert_currency(rate_date, currency, currency_from, amount)"
        f" FROM ({ledger}) AS ledger ORDER BY n",
    )
    assert found == [(case[-1] and Decimal(case[-1]),) for case in cases]


def test_the_log_keeps_every_value_through_a_full_refresh(warehouse):
    first = series("EURUSD", {"03-01": "0.80", "03-04": "1.2"})
    assert publish(warehouse, first) == {SERIES: Counts(added=2)}
    second = series("EURUSD", {"03-01": "0.82", "03-04": "1.20", "03-05": "1.3"})
    assert publish(warehouse, second) == {SERIES: Counts(added=1, revised=1, unchanged=1)}
    back = series("EURUSD", {"03-01": "0.80"}, through="03-05")
    assert publish(warehouse, back, full_refresh=True) == {SERIES: Counts(revised=1)}

    tables = published(warehouse)
    assert [row[3] for row in tables["history"]] == list(map(Decimal, ["0.8", "1.2", "1.3"]))
    assert [row[4] for row in tables["revisions"][:3]] == list(map(Decimal, [".8", ".82", ".8"]))


def test_a_batch_that_may_not_revise_only_fills_in(warehouse):
    publish(warehouse, series("EURUSD", {"03-01": "1.1"}))
    older = series("EURUSD", {"03-01": "9", "03-04": "1.2"})
    assert publish(warehouse, replace(older, may_revise=False)) == {
        SERIES: Counts(added=1, unchanged=1)
    }
    assert Lookup(warehouse, EURUSD).rate(day("03-01")).rate == Decimal("1.1")


def test_a_failed_assertion_publishes_nothing(warehouse):
    publish(warehouse, series("EURUSD", {"03-01": "1.1"}))
    before = published(warehouse)
    misread = replace(series("EURUSD", {"03-01": "1.2", "03-04": "1.3"}), rate_sum=Decimal(3))
    with pytest.raises(WarehouseError, match="assert_staged_as_checked"):
        publish(warehouse, misread)
    assert published(warehouse) == before


def test_two_sources_keep_a_pair_apart_and_the_order_is_recorded(warehouse):
    with inventory(warehouse) as held:
        assert (held.coverage(), held.order()) == ({}, ())
    other = series("EURUSD", {"03-01": "1.2"}, source="bdi")
    publish(warehouse, series("EURUSD", {"03-01": "1.1"}, through="03-03"), other)
    with inventory(warehouse) as held:
        assert held.order() == ("ecb", "bdi")
        assert held.coverage()[SERIES].window == Window(day("03-01"), day("03-03"))
        assert held.coverage()[other.key].window == Window(day("03-01"), day("03-01"))
    assert Lookup(warehouse, EURUSD).rate(day("03-01")).rate == Decimal("1.1")


def test_a_holder_that_lost_its_lease_publishes_nothing(warehouse):
    def fence():
        raise LeaseError

    with pytest.raises(LeaseError):
        warehouse.publish(RULES, fence=fence)
    with inventory(warehouse) as held:
        assert held.coverage() == {}
