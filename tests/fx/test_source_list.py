from datetime import date
from pathlib import Path

import fxflow
from fxflow.fx.publishers import PUBLISHERS
from fxflow.fx.store import warehouse_for
from fxflow.settings import Settings
from tests.fx.batches import batch, series


def test_before_any_sync_the_usual_order_comes_first(user):
    rows = user.json("sources").rows
    placed = [row["source"] for row in rows if row["place"]]
    assert placed == ["override", "fixed", "ecb", "bdi", "inforeuro"]
    assert {row["source"] for row in rows} == {"override", "fixed", *PUBLISHERS}
    assert "European Central Bank" in user.run("sources").out


def test_what_is_stored_and_who_has_a_currency(user):
    stored = series("EURUSD", {"03-01": "1.08", "03-04": "1.09"})
    override = series("EURGBP", {"03-02": "0.85"}, source="override")
    warehouse_for(Settings()).publish(batch(stored, override, order=("ecb",)))
    Path("won.csv").write_text("date,USDKPW\n2024-03-01,900.5\n")
    fxflow.import_rates("won.csv", "peg")
    found = {each.source: each for each in fxflow.sources()}
    assert (found["ecb"].place, found["peg"].place, found["bdi"].place) == (3, None, None)
    assert found["ecb"].stored_currencies == ("EUR", "USD")
    assert found["ecb"].last_stored == date(2024, 3, 4)
    assert found["override"].currencies == ("EUR", "GBP")
    having = user.json("sources --currency kpw").rows
    assert [row["source"] for row in having] == ["peg", "googlefinance"]
    assert [each.source for each in fxflow.sources("HRK")][:2] == ["fixed", "ecb"]
