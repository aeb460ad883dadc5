"""Signing in with no key, as `gcloud auth application-default login` leaves it."""

import pytest
from google.api_core.exceptions import ServiceUnavailable

from fxflow.gcp.account import sign_in
from fxflow.gcp.calls import GoogleError, Service
from fxflow.settings import Settings
from tests.standins.google import EMAIL
from tests.standins.impersonation import IamCredentials

PERSON = "person@example.com"


@pytest.fixture
def iam(google, monkeypatch, tmp_path):
    with IamCredentials(tmp_path) as iam:
        iam.log_in(tmp_path, google.oauth.key_file(tmp_path / "person.json", PERSON), EMAIL)
        monkeypatch.delenv("FXFLOW_CREDENTIALS_FILE")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(iam.certificate))
        monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "test-project")  # Or gcloud is run to ask.
        yield iam


def test_a_sync_as_an_impersonated_account(user, iam, cloud):
    iam.token_creators.add(PERSON)
    assert user.sync("--pairs EURUSD").rows[0]["added"] == 56
    assert {each.service_account for each in cloud.dataform.invocations} == {EMAIL}


def test_without_the_role_the_message_names_it_and_asks_for_no_key(user, iam):
    said = user.sync("--pairs EURUSD", code=1).err
    assert f"roles/iam.serviceAccountTokenCreator on {EMAIL}" in said
    assert "key" not in said


def test_a_refused_sign_in_is_no_outage_though_grpc_calls_it_one(iam):
    def call():
        raise ServiceUnavailable("Getting metadata from plugin failed with error: ...")

    with pytest.raises(GoogleError, match="serviceAccountTokenCreator"):
        Service("Firestore", "firestore", "", sign_in(Settings()), Settings()).call(call)
    assert len(iam.requests) == 1
