"""deployments/setup-gcp.sh, with a gcloud that only records its calls, and the pools' files."""

import json
import os
import re
import subprocess

import pytest
from packaging.requirements import Requirement

from fxflow.settings import Settings
from tests.user import ROOT

ACCOUNT = "fxflow@demo.iam.gserviceaccount.com"
GCLOUD = """#!/bin/sh
echo "$*" >>calls
case "$*" in
  "config get-value account") echo owner@example.com ;;
  "projects describe"*) echo 123 ;;
  *" describe "*) test -e exists ;;
esac
"""


@pytest.fixture
def set_up(tmp_path):
    (tmp_path / "gcloud").write_text(GCLOUD)
    (tmp_path / "gcloud").chmod(0o755)

    def set_up(line, code=0):
        calls = tmp_path / "calls"
        calls.write_text("")
        done = subprocess.run(
            [ROOT / "deployments/setup-gcp.sh", *line.split()],
            env=os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stderr
        return done.stdout, calls.read_text()

    return set_up


def test_whoever_runs_it_may_sign_in_with_no_key(set_up):
    printed, calls = set_up("demo")
    grant = f"{ACCOUNT} --member=user:%s --role=roles/iam.serviceAccountTokenCreator"
    assert grant % "owner@example.com" in calls
    assert f"login --impersonate-service-account={ACCOUNT}" in printed
    assert "CREDENTIALS" not in printed
    assert grant % "colleague@example.com" in set_up("demo --user colleague@example.com")[1]


@pytest.mark.parametrize(
    ("options", "source", "location", "region"),
    [
        ("", "googlefinance", "US", "us-central1"),
        ("--source ecb --region europe-west1", "ecb", "europe-west1", "europe-west1"),
        ("--region europe-west1 --location EU", "googlefinance", "EU", "europe-west1"),
    ],
)
def test_it_prints_every_setting_that_it_implies(
    set_up, tmp_path, options, source, location, region
):
    printed = "\n".join(re.findall(r"^FXFLOW_.*", set_up(f"demo {options}")[0], re.M))
    (tmp_path / ".env").write_text(printed)
    settings = Settings()
    assert f"FXFLOW_SOURCE={source}\n" in printed
    assert (settings.bigquery_location, settings.dataform_region) == (location, region)
    assert (settings.warehouse, settings.gcp_project) == ("bigquery", "demo")
    assert ("SPREADSHEET" in printed) == (source == "googlefinance")


def test_cloud_run_gets_its_apis_repository_and_role_once(set_up, tmp_path):
    calls = set_up("demo --cloud-run --region europe-west1")[1]
    assert "enable artifactregistry.googleapis.com run.googleapis.com" in calls
    assert "repositories create fxflow --location=europe-west1" in calls
    assert "roles/run.developer" in calls
    (tmp_path / "exists").touch()
    assert re.findall(r"(\w+) create", set_up("demo --cloud-run")[1]) == ["identity"]


def test_a_dry_run_or_a_mistake_calls_nothing(set_up):
    printed, calls = set_up("demo --dry-run")
    assert ("gcloud services enable" in printed, calls) == (True, "")
    for line in ("", "demo --region", "demo --region --dry-run", "demo europe-west1", "demo -x"):
        assert set_up(line, code=2) == ("", "")


def test_the_pools_files_name_what_their_pools_take():
    from prefect_gcp.workers.cloud_run_v2 import CloudRunWorkerV2Variables

    cloud_run = json.loads((ROOT / "deployments/cloud-run-pool.json").read_text())
    assert set(CloudRunWorkerV2Variables.model_fields) >= set(cloud_run) >= {"region"}
    managed = json.loads((ROOT / "deployments/managed-pool.json").read_text())
    (package,) = " ".join(managed["pip_packages"]).split()  # As the pool splits them.
    assert Requirement(package).extras == {"postgres", "snowflake"}
    assert managed["image"].startswith("prefecthq/prefect:")
