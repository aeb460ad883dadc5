"""Where BigQuery keeps the datasets."""

import pytest

from fxflow.errors import InputError
from fxflow.gcp.account import sign_in
from fxflow.gcp.bigquery import BigQuery
from fxflow.settings import Settings


def ensure(*datasets, **values):
    settings = Settings(**values)
    return BigQuery(settings, sign_in(settings)).ensure_datasets(*datasets)


def test_a_location_that_contradicts_existing_datasets_is_an_error(user, cloud, use):
    ensure("landing", bigquery_location="EU")
    assert ensure("landing") == ensure("landing", bigquery_location="eu") == "EU"
    use({"FXFLOW_BIGQUERY_LOCATION": "US"})
    assert "landing is in EU" in user.sync("--pairs EURUSD", code=2).err
    assert not cloud.dataform.invocations
    assert ensure("commons") == "US"  # So the sync had not made it.


def test_datasets_in_two_locations_are_an_error(cloud):
    ensure("landing", bigquery_location="EU")
    ensure("commons", bigquery_location="US")
    with pytest.raises(InputError, match="landing is in EU, and commons is in US"):
        ensure("landing", "commons")
