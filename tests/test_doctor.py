import pytest

from fxflow.fx.store import warehouse_for
from fxflow.settings import Settings
from tests.standins.google import EMAIL


def findings(user, code):
    lines = user.run("doctor", code=code).out.splitlines()
    return {check: (result, detail) for result, check, detail in (n.split(None, 2) for n in lines)}


def failures(user):
    return {name: text for name, (result, text) in findings(user, 1).items() if result == "FAILED"}


def test_with_no_account(user, ecb):
    assert list(findings(user, 0)) == ["state", "DuckDB", "ECB"]
    ecb.faults.extend([404])
    assert "--offline" in failures(user)["ECB"]


def test_a_sound_set_up_passes_and_is_left_as_it_was(user, cloud, google):
    assert len(findings(user, 0)) == 10
    assert list(google.sheets.tabs(google.sheet)) == ["Sheet1"]
    assert cloud.firestore.documents == {}
    assert warehouse_for(Settings()).formats() == {}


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
