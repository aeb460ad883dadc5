import re
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fxflow import cli
from fxflow.bars.minutes import catch_up
from tests.bars.minutes import NOON, at, bar, stored
from tests.standins.http import Response
from tests.standins.postgres import query


def test_an_unfinished_bar_is_corrected_and_a_live_quote_is_no_bar(user, yahoo, database):
    yahoo.now, yahoo.bars["BTC-USD"] = at(1, 20), {at(0): bar(49), at(1): bar(50, 3)}
    user.run("bars sync")
    yahoo.now = at(2, 20)
    yahoo.bars["BTC-USD"] |= {at(1): bar(52, 9), at(2, 17): (53, 53, 53, 53, 0)}
    (row,) = user.json("bars sync").rows
    assert (row["added"], row["corrected"]) == (0, 1)
    assert stored() == [(at(0), 49, 1), (at(1), 52, 9)]
    assert yahoo.windows[-1][1] == at(1 - 1440).timestamp()


def test_a_finished_bar_is_never_made_worse(user, yahoo, database):
    yahoo.bars["BTC-USD"] = {at(15 - 1440): bar(51, 700), at(14): bar(55, 9), at(15): bar(52)}
    user.run("bars sync")
    # The next window starts on the first bar, so Yahoo zeroes its volume.
    yahoo.bars["BTC-USD"][at(14)] = bar(53, 4)
    assert "contradict" not in user.run("bars sync").err
    assert stored("close, volume") == [(51, 700), (55, 9), (52, 1)]


@pytest.mark.parametrize("minute", [-300, 14, 15])
@pytest.mark.parametrize("wrong", [(50, 500, 50, 51, 0), (500, 500, 500, 500, 0)])
def test_yahoo_corrects_a_currencys_bar(user, yahoo, database, minute, wrong):
    right = {at(n): bar(51, 0) for n in (-301, -300, 14, 15)}
    for minutes in (right | {at(minute): wrong}, right):
        yahoo.bars["EURUSD=X"] = minutes
        user.run("bars sync EURUSD=X")
    assert stored("high") == [(51,)] * 4


def test_a_reply_that_is_behind_undoes_no_correction(user, yahoo, database):
    for minutes in ({at(0): bar(51, 0), at(1): bar(52, 0)}, {at(0): bar(500, 0)}):
        yahoo.bars["EURUSD=X"] = minutes
        user.run("bars sync EURUSD=X")
    assert stored("high") == [(51,), (52,)]


def test_a_minute_that_yahoo_fills_in_later_is_kept(user, yahoo, database):
    yahoo.bars["BTC-USD"] = {at(-5000): None, at(-300): None, at(0): bar(51)}
    user.run("bars sync")
    yahoo.bars["BTC-USD"] |= {at(-5000): bar(53), at(-300): bar(52)}
    user.run("bars sync")
    assert stored("close") == [(52,), (51,)]
    user.run("bars sync --full")
    assert stored("close") == [(53,), (52,), (51,)]


def test_a_sync_replaces_another_series_only_when_asked(user, yahoo, database):
    yahoo.bars["BTC-USD"] = {at(n): bar(52) for n in (-1439, -1438, 0)}
    user.run("bars sync")
    # As after a split.
    yahoo.bars["BTC-USD"] = {at(n): (25, 26, 25, 26, 2) for n in (-1439, -1438, 0, 9)}
    advice = re.search("`fxflow (.*)`", user.run("bars sync").err)[1]
    assert stored("close") == [(52,), (52,), (52,), (26,)]
    user.run(advice)
    assert stored("close") == [(26,)] * 4


def test_no_temporary_table_outlives_its_transaction(user, yahoo, postgres, monkeypatch):
    import psycopg

    left, commit = [], psycopg.Connection.commit

    def commit_and_look(connection):
        commit(connection)
        temporary = "SELECT COUNT(*) FROM pg_class WHERE relnamespace = pg_my_temp_schema()"
        left.append(connection.execute(temporary).fetchone()[0])

    monkeypatch.setattr(psycopg.Connection, "commit", commit_and_look)
    yahoo.bars["BTC-USD"] = {at(0): bar(51)}
    user.run(f"bars sync --into {postgres}")
    Path("bars.csv").write_text("ts,open,high,low,close,volume\n2024-03-15 12:01Z,1,1,1,1,1\n")
    user.run(f"bars import bars.csv --symbol BTC-USD --into {postgres}")
    assert set(left) == {0}


def test_after_downtime_what_is_on_offer_loads_and_the_rest_is_reported(user, yahoo, database):
    hours = [NOON - timedelta(hours=n) for n in range(40 * 24 + 1)]
    yahoo.now, yahoo.bars["BTC-USD"] = hours[-1], dict.fromkeys(hours, bar(51, 5))
    user.run("bars sync")
    yahoo.now = at(30)
    yahoo.chart_faults = [None, None] + [503] * 14
    failed = user.json("bars sync", code=1)
    assert "Yahoo no longer has 2024-02-04 12:01 to 2024-02-14 12:46" in failed.err
    user.run("bars sync")
    assert stored("ts, volume") == [(hour, 5) for hour in sorted([hours[-1], *hours[:720]])]


def test_gaps_are_counted_and_never_filled(user, yahoo, database):
    yahoo.bars["BTC-USD"] = {
        at(0): bar(50, 0),
        at(1): None,
        at(2): bar(51),
        at(3): bar(51),
        at(9): bar(52),
    }
    assert user.json("bars sync").rows[0]["gaps"] == 2
    assert len(stored()) == 4
    (row,) = user.json("status").rows
    assert (row["pair"], row["covered_through"]) == ("BTC-USD", "2024-03-15 12:09:00+00:00")
    assert row["note"].endswith("gaps 2, minutes missing 6")


def test_a_closed_market_is_no_error_and_an_unknown_symbol_stops_nobody(user, yahoo):
    yahoo.bars = {"AAPL": {}, "ETH-USD": {at(0): bar(51)}}
    result = user.json("bars sync AAPL NOPE ETH-USD", code=1)
    assert [(bool(row["error"]), row["added"]) for row in result.rows] == [
        (False, 0),
        (True, 0),
        (False, 1),
    ]
    assert "Yahoo does not know NOPE" in result.err


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (429, "limiting requests"),
        (500, "HTTP 500"),
        (Response(b"<html>Will be right back</html>"), "HTTP 200"),
        (Response({"chart": {"result": None, "error": None}}), "HTTP 200"),
    ],
)
def test_a_failure_is_retried_and_never_taken_for_an_empty_market(user, yahoo, fault, message):
    yahoo.bars["BTC-USD"] = {at(0): bar(51)}
    yahoo.chart_faults = [fault] * 3
    assert user.json("bars sync").rows[0]["added"] == 1
    yahoo.chart_faults = [fault] * 99
    assert message in user.run("bars sync", code=1).err


@given(st.none() | st.integers(-5, 60 * 24 * 50))
def test_windows_overlap_and_stay_within_yahoos_limits(minutes_ago):
    last = None if minutes_ago is None else at(-minutes_ago)
    plan = catch_up(last, at(0, 30))
    assert all(timedelta(0) < end - start <= timedelta(8) for start, end in plan.windows)
    assert all(after[0] < before[1] for before, after in pairwise(plan.windows))
    assert (plan.windows[0][0] > NOON - timedelta(30), plan.windows[-1][1]) == (True, at(1))
    assert last is None or plan.lost or plan.windows[0][0] <= last


def test_a_steady_run_rewrites_no_row(user, yahoo, postgres):
    yahoo.bars["BTC-USD"] = {at(n): bar(51) for n in range(20)}
    versions = []
    for _ in range(2):
        user.run(f"bars sync --into {postgres}")
        versions.append(
            query(postgres, "SELECT xmin::text, xmax::text FROM market.bars_1m ORDER BY ts")
        )
    assert versions[0] == versions[1]


def test_somebody_elses_table_is_left_alone(user, yahoo, postgres):
    query(postgres, "CREATE SCHEMA market; CREATE TABLE market.bars_1m (mine int)")
    assert "which fxflow did not make" in user.run(f"bars sync --into {postgres}", code=2).err


def test_minute_runs_do_not_make_a_rates_sync_fail(user, ecb, yahoo):
    yahoo.bars["BTC-USD"] = {at(0): bar(51)}
    rates, codes = user.start("sync --pairs EURUSD"), []
    while rates.poll() is None:
        yahoo.bars["BTC-USD"][at(0)] = bar(51, len(codes) + 1)
        codes.append(cli.run(["bars", "sync"]))
    assert (rates.returncode, set(codes)) == (0, {0}), rates.communicate()[1]


def test_the_flow_keeps_the_address_out_of_its_parameters(prefect, yahoo, postgres, use):
    from fxflow.errors import SourceError
    from fxflow.flows.bars import bars as flow

    use({"FXFLOW_POSTGRES_URL": postgres})
    yahoo.bars["BTC-USD"] = {at(0): bar(51)}
    with pytest.raises(SourceError, match="NOPE failed"):
        flow("NOPE,BTC-USD")
    assert len(stored()) == 1
    with pytest.raises(Exception, match="'postgresql' or 'duckdb'"):
        flow(into=postgres)


def test_a_minute_sent_as_nulls_and_then_with_values_is_kept(user, yahoo, database):
    yahoo.bars["BTC-USD"] = {at(0): [None, bar(51)], at(1): [bar(52), None], at(2): [None, bar(53)]}
    user.run("bars sync")
    assert stored("close") == [(51,), (52,), (53,)]


@pytest.mark.parametrize("symbol", ["BTC-USD", "EURUSD=X"])
def test_a_market_that_never_closes_keeps_its_last_minute(user, yahoo, database, symbol):
    around_midnight = [at(-722), at(-721), at(-720)]
    yahoo.bars[symbol] = dict.fromkeys(around_midnight, bar(51))
    user.run("bars sync", symbol)
    assert stored("ts") == [(minute,) for minute in around_midnight]


def test_rows_outside_an_exchanges_hours_are_no_bars(user, yahoo):
    yahoo.now = at(600)
    yahoo.bars["AAPL"] = {at(minute): bar(51) for minute in (89, 90, 479, 480)}
    user.run("bars sync AAPL")
    assert stored("ts") == [(at(90),), (at(479),)]


def test_a_live_quote_is_not_mixed_into_the_last_bar(user, yahoo):
    yahoo.bars["BTC-USD"] = {at(0): bar(51), at(0, 40): (99, 99, 99, 99, 0)}
    user.run("bars sync")
    assert stored("high, close") == [(51, 51)]


def test_an_empty_stub_is_an_error(user, yahoo):
    yahoo.stubs = {"XIU"}
    assert "suffix" in user.run("bars sync XIU", code=1).err


def test_an_impossible_bar_from_yahoo_is_left_out(user, yahoo, database):
    yahoo.bars["BTC-USD"] = {at(0): bar(51), at(1): (5, 4, 6, 5, 1), at(2): bar(51, -1)}
    assert "impossible bars, which are left out: 2" in user.run("bars sync").err
    assert stored("ts") == [(at(0),)]


def test_without_symbols_all_that_are_stored_are_synced(user, yahoo, database):
    from fxflow.flows.bars import bars as flow

    yahoo.bars = {symbol: {at(0): bar(51)} for symbol in ("BTC-USD", "ETH-USD", "EURUSD=X")}
    user.run("bars sync ETH-USD EURUSD=X")
    for minute, sync in enumerate([lambda: user.run("bars sync"), flow], 1):
        for minutes in yahoo.bars.values():
            minutes[at(minute)] = bar(52)
        sync()
        assert stored("symbol") == [("ETH-USD",)] * (minute + 1) + [("EURUSD=X",)] * (minute + 1)


def test_a_stored_symbol_that_yahoo_lacks_does_not_fail_every_sync(user, yahoo):
    yahoo.bars = {"ETH-USD": {at(0): bar(51)}, "OLD-USD": {at(0): bar(51)}}
    user.run("bars sync ETH-USD OLD-USD")
    del yahoo.bars["OLD-USD"]
    assert "Yahoo does not know OLD-USD" in user.run("bars sync").err
    user.run("bars sync ETH-USD OLD-USD", code=1)
    yahoo.bars.clear()
    user.run("bars sync", code=1)


def test_the_flow_takes_the_commands_options(prefect, yahoo):
    from fxflow.flows.bars import bars as flow

    yahoo.bars["BTC-USD"] = {at(-5000): None, at(-1): bar(51), at(0): bar(51)}
    flow()
    split = (25, 26, 25, 26, 1)
    yahoo.bars["BTC-USD"] = {at(-5000): bar(53), at(-1): split, at(0): split}
    flow(full=True)
    assert stored("close") == [(53,), (51,), (51,)]
    flow(replace=True)
    assert stored("close") == [(53,), (26,), (26,)]
