"""In BigQuery a run that lost its lease can still overwrite what its successor staged."""

from decimal import Decimal

import pytest

from fxflow.errors import FxflowError
from fxflow.fx.store import warehouse_for
from fxflow.fx.sync.replies import Hold
from fxflow.settings import Settings
from tests.fx.batches import batch, day, series


def test_overwritten_holds_cannot_let_a_spike_into_the_log(cloud):
    warehouse, serve = warehouse_for(Settings()), cloud.dataform.serve
    rates, spike = {"03-01": "1.1", "03-04": "9"}, Hold(day("03-04"), Decimal(9), "held")
    held = series("EURUSD", rates, source="googlefinance", holds=[spike])
    stalled = batch(series("EURUSD", {"03-01": "1.1"}, source="googlefinance"))

    def waking_just_before_the_invocation(request, caller):
        if request.method == "POST" and request.path.endswith("/workflowInvocations"):
            cloud.dataform.serve = serve
            its_holds = stalled.tables()["hold_events"]
            warehouse._bigquery.replace_rows("landing.hold_events", its_holds, "US")
        return serve(request, caller)

    cloud.dataform.serve = waking_just_before_the_invocation
    with pytest.raises(FxflowError, match="assert_staged_as_checked"):
        warehouse.publish(batch(held))

    warehouse.publish(batch(held))
    assert warehouse.rows("SELECT rate FROM {landing}.rate_log") == [{"rate": Decimal("1.1")}]
    assert warehouse.rows("SELECT event FROM {landing}.hold_log") == [{"event": "held"}]
