import json

import pytest
from google.cloud import bigquery

from fxflow.gcp import probe_row
from fxflow.gcp.account import sign_in
from fxflow.gcp.dataform_files import hosted_files
from fxflow.settings import Settings
from tests.standins.google import EMAIL
from tests.standins.publishers import NAMES


def findings(user, code):
    lines = user.run("doctor", code=code).out.splitlines()
    return {check: (result, detail) for result, check, detail in (n.split(None, 2) for n in lines)}


def failures(user):
    return {name: text for name, (result, text) in findings(user, 1).items() if result == "FAILED"}


def test_with_no_account(user, ecb):
    assert list(findings(user, 0)) == ["state", "DuckDB", "ECB"]
    ecb.faults.extend([404])
    assert "--offline" in failures(user)["ECB"]


def test_each_source_in_the_order_gets_one_request(user, ecb, publishers, use):
    use({"FXFLOW_SOURCE": ",".join(["budget", *NAMES])})
    assert list(findings(user, 0)) == ["state", "DuckDB", *NAMES]
    assert publishers.requests == dict.fromkeys(NAMES, 1)
    publishers.boc.faults.extend([503, 503])
    assert list(failures(user)) == ["boc"]


def test_a_source_that_only_a_tracked_pair_names_is_probed(user, ecb, publishers):
    user.sync("--source hmrc --pairs GBPUSD")
    assert list(findings(user, 0)) == ["state", "DuckDB", "ECB", "hmrc"]


def datasets():
    settings = Settings()
    options = {"api_endpoint": settings.bigquery_url}
    client = bigquery.Client("test-project", sign_in(settings).credentials, client_options=options)
    return {each.dataset_id for each in client.list_datasets()}


@pytest.mark.parametrize("keeps_formats", [False, True])
def test_a_sound_set_up_passes_and_is_left_as_it_was(user, cloud, google, keeps_formats):
    google.sheets.paste_keeps_formats = keeps_formats
    cloud.bigquery.sheets_overloaded = cloud.bigquery.sheet_lag = 1
    found = findings(user, 0)
    assert len(found) == 12
    assert "the sheet, Dataform and udf_exact_ratio" in found["probe-row"][1]
    assert list(google.sheets.tabs(google.sheet)) == ["Sheet1"]
    assert (cloud.firestore.documents, datasets()) == ({}, set())


def test_after_a_sync_the_row_goes_through_the_published_function(user, cloud, ecb, use):
    use({"FXFLOW_SOURCE": "ecb"})
    user.sync("--pairs EURUSD")
    before = user.tables()
    assert "a load job, Dataform and udf_convert_currency" in findings(user, 0)["probe-row"][1]
    assert (user.tables(), datasets()) == (before, {"landing", "commons"})
    use({"FXFLOW_BIGQUERY_LOCATION": "EU"})
    assert list(failures(user)) == ["location"]


def test_a_row_that_loses_digits_on_its_way_is_a_failure(user, cloud, google, monkeypatch):
    shown = google.sheets.displayed

    def rounded(*arguments):
        header, (day, rate) = shown(*arguments)
        return [header, [day, f"{float(rate):.7f}"]]

    monkeypatch.setattr(google.sheets, "displayed", rounded)
    assert "gave 2024-03-01, 0.0000639," in failures(user)["probe-row"]
    assert datasets() == set()


def test_the_row_is_read_as_the_account_that_dataform_runs_as(user, cloud, google, use):
    use({"FXFLOW_DATAFORM_SERVICE_ACCOUNT": "runner@test-project.iam.gserviceaccount.com"})
    file = google.drive.files[google.sheet]
    file.writers_can_share = False
    assert "Share the spreadsheet with runner@" in failures(user)["probe-row"]
    file.writers_can_share = True
    findings(user, 0)


def test_the_probe_row_is_read_and_cast_as_a_sync_does_it():
    files = b"".join(hosted_files().values()).decode()
    assert [each for each in probe_row.CASTS + probe_row.SHEET_OPTIONS if each not in files] == []


def test_postgresql_and_snowflake_are_checked_when_they_are_set(
    user, ecb, use, postgres, snowflake
):
    use({"FXFLOW_POSTGRES_URL": postgres, "FXFLOW_SNOWFLAKE_JSON": json.dumps(snowflake())})
    assert list(findings(user, 0))[-2:] == ["PostgreSQL", "Snowflake"]
    use({"FXFLOW_POSTGRES_URL": f"{postgres}_absent", "FXFLOW_SNOWFLAKE_JSON": "{}"})
    found = failures(user)
    assert "does not exist" in found["PostgreSQL"]
    assert "account" in found["Snowflake"]


@pytest.mark.parametrize(
    ("check", "arrange", "fix"),
    [
        ("credentials", lambda g: g.oauth.revoked.add(EMAIL), "Make a new key"),
        ("credentials", lambda g: g.key.unlink(), "Cannot read the key file"),
        (
            "scopes",
            lambda g: g.oauth.ungranted.update(("drive", "spreadsheets")),
            "--impersonate-service-account",
        ),
        ("Drive", lambda g: setattr(g.drive, "disabled", True), "enable drive.googleapis.com"),
        ("Sheets", lambda g: setattr(g.sheets, "disabled", True), "enable sheets.googleapis.com"),
        ("spreadsheet", lambda g: g.drive.files[g.sheet].shared.clear(), "as an Editor"),
        (
            "spreadsheet",
            lambda g: g.drive.files[g.sheet].shared.update({EMAIL: "reader"}),
            "Editor",
        ),
        ("history", lambda g: setattr(g.sheets, "history", "blocked"), "FXFLOW_SOURCE=ecb"),
    ],
)
def test_each_problem_with_the_sheet_fails_one_check(user, google, check, arrange, fix):
    arrange(google)
    ((failed, message),) = failures(user).items()
    assert (failed, fix in message) == (check, True), message
    assert list(google.sheets.tabs(google.sheet)) == ["Sheet1"]


def test_with_no_sheet_it_tries_to_create_one(user, google, monkeypatch):
    monkeypatch.delenv("FXFLOW_SPREADSHEET_ID")
    assert "cannot own files" in failures(user)["spreadsheet"]
    google.drive.service_accounts_can_own = True
    assert findings(user, 0)["spreadsheet"] == ("ok", "fxflow can create one")
    assert [name for name, file in google.drive.files.items() if not file.trashed] == [google.sheet]


@pytest.mark.parametrize(
    ("check", "arrange", "fix"),
    [
        ("Firestore", lambda c: c.firestore.databases.clear(), "firestore databases create"),
        (
            "Firestore",
            lambda c: setattr(c.firestore, "role", "datastore.viewer"),
            "roles/datastore.user",
        ),
        ("BigQuery", lambda c: setattr(c.bigquery, "disabled", True), "enable bigquery.googleapis"),
        ("BigQuery", lambda c: c.bigquery.faults.append(403), "roles/bigquery.jobUser"),
        ("Dataform", lambda c: setattr(c.dataform, "disabled", True), "enable dataform.googleapis"),
        ("act-as", lambda c: setattr(c.dataform, "may_act_as", lambda *_: False), "AccountUser"),
    ],
)
def test_each_problem_with_the_project_names_its_fix(user, cloud, check, arrange, fix):
    arrange(cloud)
    assert fix in failures(user)[check]
