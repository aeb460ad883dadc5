#!/usr/bin/env bash
# Prepares a Google Cloud project for fxflow. Running it again changes nothing.
set -euo pipefail

usage() {
  cat >&2 <<USAGE
Usage: $0 PROJECT [OPTIONS]
  --source NAME      ecb, or googlefinance (the default)
  --region REGION    For Firestore, Dataform and Cloud Run. Default: us-central1
  --location PLACE   For BigQuery's datasets. Default: --region if it is given, else US
  --database NAME    Firestore's. Default: (default)
  --user EMAIL       Who may sign in as the service account. Default: gcloud's account
  --cloud-run        Also prepare for a Cloud Run work pool
  --dry-run          Print the commands, and run none
USAGE
  exit 2
}

project="" source=googlefinance region="" location="" database="(default)" user=""
cloud_run=false dry_run=false
while (($#)); do
  case $1 in
    --source | --region | --location | --database | --user)
      [[ ${2:-} && $2 != -* ]] || usage
      declare "${1#--}=$2"
      shift
      ;;
    --cloud-run) cloud_run=true ;;
    --dry-run) dry_run=true ;;
    -*) usage ;;
    *)
      [[ -z $project ]] || usage
      project=$1
      ;;
  esac
  shift
done
[[ $project ]] || usage
location=${location:-${region:-US}} region=${region:-us-central1}
account="fxflow@$project.iam.gserviceaccount.com"

change() {
  echo "gcloud$(printf ' %q' "$@") --project=$project"
  $dry_run && return
  # A new service account or API takes some seconds to be usable.
  for pause in 10 30; do
    gcloud "$@" --project="$project" --quiet >/dev/null && return
    sleep "$pause"
  done
  gcloud "$@" --project="$project" --quiet >/dev/null
}

exists() {
  ! $dry_run && gcloud "$@" --project="$project" --quiet &>/dev/null
}

grant_on_project() {
  for role in "$@"; do
    change projects add-iam-policy-binding "$project" --condition=None \
      --member="serviceAccount:$account" --role="roles/$role"
  done
}

grant_on_account() {
  local kind=user
  [[ $1 != *.gserviceaccount.com ]] || kind=serviceAccount
  change iam service-accounts add-iam-policy-binding "$account" \
    --member="$kind:$1" --role="roles/iam.$2"
}

if $dry_run; then
  number=PROJECT_NUMBER user=${user:-YOUR_EMAIL}
else
  number=$(gcloud projects describe "$project" --format='value(projectNumber)')
  user=${user:-$(gcloud config get-value account)}
fi

change services enable {bigquery,dataform,drive,firestore,iam,iamcredentials,sheets}.googleapis.com

exists iam service-accounts describe "$account" ||
  change iam service-accounts create fxflow --display-name=fxflow

# codeCreator is only for creating the Dataform repository.
grant_on_project bigquery.{dataEditor,jobUser} dataform.{editor,codeCreator} datastore.user

# Dataform runs the models as this account, so both it and Dataform's own agent must act as it.
change beta services identity create --service=dataform.googleapis.com
agent="service-$number@gcp-sa-dataform.iam.gserviceaccount.com"
grant_on_account "$account" serviceAccountUser
grant_on_account "$agent" serviceAccountUser
grant_on_account "$agent" serviceAccountTokenCreator

# Not even a project's owner may sign in as a service account without this.
grant_on_account "$user" serviceAccountTokenCreator

exists firestore databases describe --database="$database" ||
  change firestore databases create --database="$database" --location="$region" --type=firestore-native

if $cloud_run; then
  change services enable {artifactregistry,run}.googleapis.com
  exists artifacts repositories describe fxflow --location="$region" ||
    change artifacts repositories create fxflow --location="$region" --repository-format=docker
  # The worker creates a job for each run, and must be able to read the job's image.
  grant_on_project run.developer artifactregistry.reader
fi

echo
echo "Next, sign in as the service account. This needs no key:"
echo "  gcloud auth application-default login --impersonate-service-account=$account"
[[ $source != *googlefinance* ]] ||
  echo "Share an empty spreadsheet with that account as an Editor. Its address is the last setting."
cat <<SETTINGS
Put this in .env, and run \`fxflow doctor\`:

FXFLOW_WAREHOUSE=bigquery
FXFLOW_SOURCE=$source
FXFLOW_GCP_PROJECT=$project
FXFLOW_BIGQUERY_LOCATION=$location
FXFLOW_DATAFORM_REGION=$region
FXFLOW_DATAFORM_SERVICE_ACCOUNT=$account
FXFLOW_FIRESTORE_DATABASE=$database
SETTINGS
[[ $source != *googlefinance* ]] || echo "FXFLOW_SPREADSHEET_ID="
