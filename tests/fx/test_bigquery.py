"""BigQuery, Dataform and Firestore, beyond what the contract suites cover."""

import threading
from datetime import UTC, date, datetime
from decimal import Decimal

import grpc
import pytest

from fxflow import days
from fxflow.fx.state import documents_for
from fxflow.fx.state.protocol import CONFIGURATION, PAIRS
from fxflow.fx.store import warehouse_for
from fxflow.settings import Settings
from tests.fx.batches import batch, series

SYNC = "--pairs EURUSD"
RUNNER = "dataform@test-project.iam.gserviceaccount.com"


def write_state(documents):
    documents_for(Settings()).transact([], lambda _: documents)


def uploads(cloud):
    return sum(request.path.endswith(":writeFile") for request in cloud.dataform.requests)


def test_a_backfill_and_a_daily_run_through_the_sheet(user, cloud, google, market, use):
    use({"FXFLOW_DATAFORM_SERVICE_ACCOUNT": RUNNER})
    user.sync("--pairs EURUSD,IDRUSD")
    assert google.drive.files[google.sheet].shared[RUNNER] == "reader"
    assert user.sql("SELECT * FROM {landing}.fetched_rates") == []
    assert len(str(user.json("rate IDR USD --date 2024-03-01").rows[0]["rate"])) > 14

    uploaded, market.today = uploads(cloud), date(2024, 3, 19)
    assert {row["added"] for row in user.sync("--full-refresh").rows} == {2}
    assert uploads(cloud) == uploaded
    invocations = [(each.service_account, each.full_refresh) for each in cloud.dataform.invocations]
    assert invocations == [(RUNNER, False), (RUNNER, True)]

    live = "SELECT rate FROM {commons}.currency_exchange_live WHERE date = CURRENT_DATE()"
    assert {"rate": Decimal(market.days[market.today]["USD"])} in user.sql(live)
    # Only the live view needs the sheet.
    google.drive.files[google.sheet].shared.clear()
    assert user.sql("SELECT * FROM {commons}.currency_exchange LIMIT 1")


def test_a_backfill_from_1999_stays_within_the_partition_limit(user, cloud, use, monkeypatch):
    use({"FXFLOW_SOURCE": "ecb"})
    monkeypatch.setattr(days, "today", lambda: datetime.now(UTC).date())
    assert user.sync(f"{SYNC} --offline", start="1999-01-01").rows[0]["added"] > 7000


def test_the_originals_documents_are_backfilled_whatever_they_say(user, cloud, use):
    cloud.firestore.databases = {"currency-exchange"}
    assert "gcloud firestore databases create" in user.sync(SYNC, code=1).err
    use({"FXFLOW_FIRESTORE_DATABASE": "currency-exchange"})
    write_state(
        {
            f"{PAIRS}/EURUSD": {"status": "SUCCEEDED"},
            f"{PAIRS}/EURGBP": {"startDate": datetime(2024, 3, 8, tzinfo=UTC)},
            f"{PAIRS}/EURCHF": {"startDate": "soon"},
            f"{PAIRS}/EURSEK": {},
        }
    )
    result = user.sync(code=1)
    added = {pair: row["added"] for pair, row in result.by_pair.items()}
    assert added == {"EURUSD": 56, "EURGBP": 10, "EURCHF": 0, "EURSEK": 56}
    assert "EURCHF failed. Its startDate 'soon' is not a date" in result.err


@pytest.mark.parametrize(
    "ddl",
    [
        "CREATE TABLE {commons}.currency_exchange_history AS SELECT 1 AS rate",
        "CREATE FUNCTION {commons}.udf_convert_currency(x INT64) AS (x)",
    ],
)
def test_what_the_original_made_stops_the_run_before_any_write(user, cloud, google, ddl):
    warehouse_for(Settings())._bigquery.ensure_datasets("commons")
    user.sql(ddl)
    assert "which fxflow did not make" in user.sync(SYNC, code=2).err
    assert (google.sheets.requests, uploads(cloud)) == ([], 0)
    assert documents_for(Settings()).get(CONFIGURATION) == {}


def test_an_overloaded_sheet_is_read_again(user, cloud):
    cloud.bigquery.sheets_overloaded = 1
    user.sync(SYNC)
    assert [each.state for each in cloud.dataform.invocations] == ["FAILED", "SUCCEEDED"]


def test_a_failed_action_is_reported_with_its_reason(user, cloud, google, use, monkeypatch):
    use({"FXFLOW_DATAFORM_SERVICE_ACCOUNT": RUNNER})
    monkeypatch.setattr(google.drive, "can_read", lambda file, email: email != RUNNER)
    message = user.sync(SYNC, code=1).err
    assert "staged_rates: " in message
    assert "getting Drive credentials" in message
    assert user.json("pairs list").rows[0]["status"] == "FAILED"


def test_a_compilation_error_stops_the_run(user, cloud, monkeypatch):
    from fxflow.gcp.dataform_files import hosted_files

    monkeypatch.setitem(hosted_files(), "definitions/broken.sqlx", b'SELECT * FROM ${ref("x")}')
    assert "could not compile" in user.sync(SYNC, code=1).err
    assert cloud.dataform.invocations == []


def test_missing_act_as_names_the_role(user, cloud):
    cloud.dataform.may_act_as = lambda caller, account: False
    assert "roles/iam.serviceAccountUser" in user.sync(SYNC, code=1).err


def test_an_invocation_past_its_deadline_is_waited_for_and_never_doubled(user, cloud, use):
    use({"FXFLOW_DATAFORM_WAIT": "0.3"})
    cloud.dataform.hold.set()
    for _ in range(2):
        assert "was still running" in user.sync(SYNC, code=1).err
    assert len(cloud.dataform.invocations) == 1
    use({"FXFLOW_DATAFORM_WAIT": "120"})
    threading.Timer(1, cloud.dataform.hold.clear).start()
    user.sync()
    assert cloud.dataform.most_running_at_once == 1


def test_lost_replies_start_one_invocation_and_publish_once(cloud, user):
    cloud.dataform.faults.extend(["lose", None, None] * 2 + [None, "lose", None] * 14)
    serve = cloud.dataform.serve

    def losing_the_first_start(request, caller):
        response = serve(request, caller)
        if request.method == "POST" and request.path.endswith("/workflowInvocations"):
            cloud.dataform.serve = serve
            return cloud.dataform.failure(504)
        return response

    cloud.dataform.serve = losing_the_first_start
    cloud.bigquery.faults.extend([503, None, "drop", None, None, "lose", None, None] * 3)
    warehouse_for(Settings()).publish(batch(series("EURUSD", {"03-01": "1.1"})))
    assert len(cloud.dataform.invocations) == 1
    assert len(user.tables()["revisions"]) == 1


@pytest.mark.parametrize("fault", ["lose", grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.ABORTED])
@pytest.mark.parametrize("call", range(4))
def test_firestore_calls_survive_a_passing_fault(user, cloud, fault, call):
    cloud.firestore.faults.extend([None] * call + [fault])
    user.run("pairs add EURUSD")
    assert [row["pair"] for row in user.json("pairs list").rows] == ["EURUSD"]


def test_reading_before_a_sync_says_what_to_run(user, cloud):
    assert "Run `fxflow sync`" in user.run("rate USD EUR", code=1).err
