"""What each official source does in its own way."""

from datetime import date
from decimal import Decimal

import pytest

from fxflow.days import Window
from fxflow.errors import SourceError
from tests.fx.sources.reading import FEBRUARY, read
from tests.standins.http import Response


def rates(reply):
    return {str(day): str(rate) for day, rate in reply.observations}


@pytest.mark.parametrize("currencies", [["JPY", "CHF"], []], ids=["histories", "tables"])
def test_bdi_refuses_a_currency_that_is_quoted_the_other_way_round(publishers, currencies):
    publishers.bdi.conventions["JPY"] = "Euro amount for 1 foreign currency."
    replies = read("bdi", *currencies)
    assert "not an amount for one euro" in replies["JPY"].cause
    assert replies["CHF"].observations


def test_bdi_joins_a_long_history_to_everyones_daily_tables(publishers, market):
    start, long_ago = date(2024, 3, 8), date(2022, 1, 1)
    replies = read("bdi", start=start, starts={"AED": long_ago})
    assert dict(replies["AED"].observations) == publishers.bdi.published("AED", long_ago, date.max)
    assert replies["JPY"].answered == Window(start, market.today)
    assert publishers.requests == {"bdi": 1 + 6}


def test_bdi_is_asked_in_parts_when_it_counts_more_rates_than_it_sends(publishers):
    start = date(2023, 1, 1)
    publishers.bdi.faults.append(Response({"resultsInfo": {"totalRecords": 300}, "rates": []}))
    found = read("bdi", "AED", start=start)["AED"]
    assert dict(found.observations) == publishers.bdi.published("AED", start, date.max)


def test_inforeuros_histories_and_tables_give_the_same(publishers):
    start = date(2023, 6, 10)
    alone = read("inforeuro", "ZWG", start=start)["ZWG"]
    assert publishers.inforeuro.requests[0].path.endswith("/currencies/ZIG")
    assert len(alone.observations) == 10
    assert alone == read("inforeuro", start=start)["ZWG"]


def test_a_history_that_inforeuro_lacks_refuses_only_its_series(publishers):
    publishers.inforeuro.currencies.remove("AED")
    replies = read("inforeuro", "AED", "JPY", start=date(2022, 1, 1))
    assert "no history for AED" in replies["AED"].cause
    assert replies["JPY"].observations


@pytest.mark.parametrize(
    ("label", "month", "meant"),
    [
        ("SLE", date(2022, 11, 1), "SLL"),
        ("SLL", date(2023, 2, 1), "SLE"),
        ("SLL", date(2023, 1, 1), "SLL"),
        ("HRK", date(2023, 2, 1), None),
        ("ZIG", date(2024, 6, 1), "ZWG"),
        ("VED", date(2025, 2, 1), "VES"),
        ("VEF", date(2024, 6, 1), None),
    ],
)
def test_hmrcs_wrong_labels(publishers, market, label, month, meant):
    market.today = month
    publishers.hmrc.currencies = [label]
    publishers.hmrc.edits[label, month] = "7.5"
    replies = read("hmrc", "SLE", "SLL", "HRK", "ZWG", "VES", start=month)
    assert [code for code, reply in replies.items() if reply.observations] == [meant] * bool(meant)


def test_hmrcs_file_must_be_for_the_month_that_was_asked_for(publishers):
    january = Response(b'<exchangeRateMonthList Period="01/Jan/2024 to 31/Jan/2024"/>')
    publishers.hmrc.faults.extend([january] * 4)
    with pytest.raises(SourceError, match="sent the rates of 01/Jan/2024"):
        read("hmrc", "USD")


@pytest.mark.parametrize(("currency", "tables"), [("USD", "A"), ("AED", "B"), ("RUB", "AB")])
def test_nbp_is_asked_only_for_tables_that_may_hold_the_currency(publishers, currency, tables):
    read("nbp", currency)
    assert "".join(each.path.split("/")[4] for each in publishers.nbp.requests)[:2] == tables


def test_nbp_follows_a_currency_from_table_b_into_a(publishers, market):
    market.today, start = date(2012, 3, 1), date(2011, 6, 1)
    found = read("nbp", "INR", start=start)["INR"]
    assert dict(found.observations) == publishers.nbp.published("INR", start, date.max)


def test_nbps_404_as_a_web_page_is_tried_again(publishers):
    publishers.nbp.faults.append(404)
    assert read("nbp", "USD")["USD"].observations[0][0] == FEBRUARY
    assert publishers.requests == {"nbp": 2}


@pytest.mark.parametrize(("today", "answered"), [(29, 29), (30, 29)])
def test_table_b_is_not_claimed_on_the_eve_of_a_holiday(publishers, market, today, answered):
    market.today, publishers.nbp.out_through = date(2024, 4, today), date(2024, 4, 29)
    assert read("nbp", "AED")["AED"].answered.end == date(2024, 4, answered)


def test_nbps_last_zimbabwe_dollars_are_gold(publishers, market):
    market.today = date(2024, 5, 10)
    publishers.nbp.currencies = ["ZWL", "USD"]
    publishers.nbp.edits |= {
        ("ZWL", date(2024, 4, 30)): "0.0001",
        ("ZWL", date(2024, 5, 8)): "0.29",
    }
    replies = read("nbp", "ZWL", "ZWG")
    assert rates(replies["ZWL"]) == {"2024-04-30": "0.0001"}
    assert rates(replies["ZWG"]) == {"2024-05-08": "0.29"}


def test_a_day_that_may_still_get_a_rate_is_not_claimed_until_it_is_over(publishers, market):
    market.today, publishers.bdi.out_through = date(2024, 4, 25), date(2024, 4, 24)
    assert read("bdi", "AED")["AED"].answered.end == date(2024, 4, 24)
    market.today = date(2024, 4, 26)
    assert read("bdi", "AED")["AED"].answered.end == date(2024, 4, 25)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("cnb", '{"rates":[{"currencyCode":"IDR","amount":1000,"validFor":"%s","rate":1.250}]}'),
        ("norges", "BASE_CUR,UNIT_MULT,TIME_PERIOD,OBS_VALUE\nIDR,2,%s,0.1250"),
    ],
)
def test_a_rate_for_many_units_is_moved_to_one_with_its_digits(publishers, market, name, body):
    publishers[name].faults.append(Response((body % market.today).encode()))
    assert rates(read(name, "IDR", start=market.today)["IDR"]) == {"2024-03-15": "0.001250"}


def test_a_past_year_that_cnb_leaves_empty_is_an_outage(publishers):
    publishers.cnb.faults.append(Response({"rates": []}))
    with pytest.raises(SourceError, match="no rates for 2023"):
        read("cnb", "EUR", start=date(2023, 12, 1))


def test_a_rate_dated_after_today_moves_no_coverage(publishers, market):
    publishers.cnb.out_through = date(2024, 3, 20)
    reply = read("cnb", "EUR")["EUR"]
    assert reply.answered.end == market.today
    assert reply.observations[-1][0] == date(2024, 3, 20)  # For the checks to refuse.


def test_a_treasury_amendment_ends_the_rate_before_it(publishers):
    publishers.treasury.edits["ARS", date(2024, 2, 15)] = "850.5"
    reply = read("treasury", "ARS")["ARS"]
    assert reply.observations[-1] == (date(2024, 2, 15), Decimal("850.5"))
    assert reply.good_through == {
        date(2023, 12, 31): date(2024, 2, 14),
        date(2024, 2, 15): date(2024, 3, 30),
    }


def test_the_treasurys_pages_are_all_read(publishers):
    whole = read("treasury", start=date(2023, 1, 1))
    publishers.treasury.largest_page = 300
    assert read("treasury", start=date(2023, 1, 1)) == whole
    assert publishers.requests == {"treasury": 1 + 3}


def test_a_page_that_the_treasury_leaves_short_is_an_outage(publishers):
    page = {"data": [], "meta": {"total-count": 170, "total-pages": 1}}
    publishers.treasury.faults.append(Response(page))
    with pytest.raises(SourceError, match="sent 0 of 170 rows"):
        read("treasury")


def test_a_quarter_that_the_treasury_has_not_published_is_not_answered(publishers, market):
    publishers.treasury.out_through, market.today = market.today, date(2024, 4, 3)
    assert read("treasury", "EUR", start=date(2024, 4, 1))["EUR"].answered is None
    assert publishers.requests == {"treasury": 1}


def test_the_treasurys_labels(publishers):
    publishers.treasury.currencies = ["EUR"]
    publishers.treasury.others = [
        ("2018-03-31", "null", "MAURITANIA-OUGUIYA", "355.0"),
        ("2018-06-30", "2018-06-30", "Mauritania-Ouguiya", "35.5"),
        ("2023-03-31", "2023-03-31", "Gabon-CFA Franc", "593.2"),
        ("2023-03-31", "2023-03-31", "Cameroon-Cfa Franc", "603.1"),
        ("2023-06-30", "2023-06-30", "Gabon-CFA Franc", "603.5"),
        ("2023-06-30", "2023-06-30", "Croatia-Kuna", "0.92"),
    ]
    replies = read("treasury", "MRO", "MRU", "XAF", "HRK", start=date(2018, 4, 1))
    assert {code: rates(reply) for code, reply in replies.items()} == {
        "MRO": {"2018-03-31": "355.0"},
        "MRU": {"2018-06-30": "35.5"},
        "XAF": {"2023-03-31": "603.1", "2023-06-30": "603.5"},
        "HRK": {},
    }
