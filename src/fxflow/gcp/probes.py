"""Small, harmless uses of Google's services, for `fxflow doctor`."""

from google.auth.transport.requests import Request

from fxflow.gcp.account import Account
from fxflow.gcp.bigquery import BigQuery
from fxflow.gcp.calls import GoogleError, Service
from fxflow.gcp.dataform import Dataform
from fxflow.gcp.dataform_files import project_files
from fxflow.gcp.sheets import Drive, Sheets
from fxflow.settings import Settings

TRIAL = {"definitions/trial.sqlx": b'config { type: "operations" }\nSELECT 1\n'}


def credentials(settings: Settings, account: Account) -> str:
    Service("Google", "", "", account, settings).call(
        lambda: account.credentials.refresh(Request())
    )
    return f"signed in as {account}"


def scopes(settings: Settings, account: Account) -> str:
    """A person's credentials keep the scopes that they signed in with, whatever fxflow asks for."""
    try:
        drive(settings, account)
    except GoogleError as error:
        if error.lacks_scope:
            raise
    return "Drive is in scope, which covers Sheets"


def drive(settings: Settings, account: Account) -> str:
    Drive(settings, account).call("get", "", pageSize="1", fields="files(id)")
    return "the API answers"


def sheets(settings: Settings, account: Account) -> str:
    try:
        Sheets(settings, account).describe("no-such-spreadsheet", "spreadsheetId")
    except GoogleError as error:
        if error.status != 404:
            raise
    return "the API answers"


def location(settings: Settings, account: Account) -> str:
    datasets = settings.landing_dataset, settings.commons_dataset
    return f"rates are kept in {BigQuery(settings, account).location_of(*datasets)}"


def dataform(settings: Settings, account: Account) -> str:
    Dataform(settings, account, "fxflow", {}).invocations()
    return f"the API answers in {settings.dataform_region}"


def act_as(settings: Settings, account: Account) -> str:
    """Only an invocation shows that the caller, and Dataform's agent, may act as the account."""
    trial = Dataform(settings, account, "fxflow-doctor", project_files(TRIAL))
    bigquery = BigQuery(settings, account)
    place = bigquery.location_of(settings.landing_dataset, settings.commons_dataset)
    with bigquery.scratch_dataset(place) as scratch:  # Dataform may create its default dataset.
        config = {
            "default_database": account.project,
            "default_schema": scratch,
            "default_location": place,
        }
        trial.run(config, full_refresh=False, fence=lambda: None)
    return f"Dataform ran a query as {trial.runs_as}"
