"""One day's rate, by decision."""

from decimal import Decimal

import pytest

import fxflow

SET = "override EURUSD 1.1 --date 2024-02-29 --reason"


@pytest.fixture
def synced(user, ecb):
    user.sync("--pairs EURUSD,EURJPY")
    return user


def answer(pair, day="2024-02-29"):
    found = fxflow.rate(pair, date=day)
    return found.rate, found.source


def test_an_override_wins_for_its_pair_and_day_alone_and_outlasts_a_sync(synced):
    others = [answer("USDJPY"), answer("EURUSD", "2024-03-01"), answer("EURUSD", "2024-02-28")]
    assert "ecb has 1.0826" in synced.run(SET, "The hedge's rate").err
    synced.sync("--full-refresh")

    assert answer("EURUSD") == (Decimal("1.1"), "override")
    assert answer("USDEUR") == (Decimal("0.909090909091"), "override")
    assert others == [
        answer("USDJPY"),
        answer("EURUSD", "2024-03-01"),
        answer("EURUSD", "2024-02-28"),
    ]
    [month] = synced.json("periods EURUSD --from 2024-02 --to 2024-02").rows
    assert (month["closing"], month["source"]) == (Decimal("1.1"), "ecb+override")
    assert month["average"] == Decimal("1.0803")
    assert synced.json("table 2024-02 --to USD").rows[0]["source"] == "ecb+override"
    tracked = "SELECT rate FROM {commons}.currency_exchange WHERE source = 'override'"
    assert synced.sql(tracked) == [{"rate": Decimal("1.1")}]


def test_the_inverse_replaces_it_and_removal_restores_the_published_rate(synced):
    before = synced.tables()["daily"]
    synced.run(SET, "=first()")
    fxflow.override("USDEUR", 0.9, date="2024-02-29", reason="second")
    assert answer("EURUSD") == (Decimal("1.11111111111"), "override")
    remove = "override EURUSD --date 2024-02-29 --remove --reason third"
    synced.run(remove)
    assert synced.tables()["daily"] == before
    assert "has no override" in synced.run(remove, code=2).err
    synced.run(SET, "again")
    assert answer("EURUSD") == (Decimal("1.1"), "override")

    logged = synced.json("rates EURUSD --revisions").rows
    assert [(row["series"], row["event"], row["reason"]) for row in logged] == [
        ("EURUSD", "overridden", "=first()"),
        ("EURUSD", "removed", "second"),
        ("EURUSD", "overridden", "again"),
        ("USDEUR", "overridden", "second"),
        ("USDEUR", "removed", "third"),
    ]
    assert all("@" in row["made_by"] for row in logged)
    assert ",'=first()" in synced.run("rates EURUSD --revisions --format csv").out


def test_doubtful_input_is_refused(synced):
    for arguments, cause in {
        "EURUSD 0.92": "inverse of ecb's 1.0826",
        "JPYEUR 162": "looks like the inverse",
        "JPYEUR 0.615": "about 100 times",
        "EURUSD 1,08": "is not a rate",
        "EURUSD 0": "is not a rate",
        "EURUSD NaN": "is not a rate",
        "EURUSD": "Give the rate",
    }.items():
        assert cause in synced.run(f"override {arguments} --date 2024-02-29 --reason x", code=2).err
    assert "needs a reason" in synced.run(SET, " ", code=2).err
    assert synced.json("rates EURUSD --revisions").rows == []

    synced.run("override EURUSD 0.92 --date 2024-02-29 --reason x --confirm")
    synced.run("override VNDBTC 0.0000000006 --date 2024-02-29 --reason unpublished")
    assert answer("VNDBTC") == (Decimal("6e-10"), "override")
