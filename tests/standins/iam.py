"""A project's roles, with the permissions that Google documents for each, as far as they matter."""

from tests.standins.oauth import ApiError

VIEW = {"datasets.get", "tables.get", "tables.list", "tables.getData", "routines.get"}
EDIT = {"datasets.create", "tables.create", "tables.update", "tables.updateData", "tables.delete"}
VERBS = ("list", "create", "update", "delete")
ROLES = {
    "bigquery.jobUser": {"jobs.create"},
    "bigquery.dataViewer": VIEW | {"routines.list"},
    "bigquery.dataEditor": VIEW | EDIT | {f"routines.{verb}" for verb in VERBS},
    "dataform.editor": {"dataform"},
}
SYNCING = {"bigquery.jobUser": None, "bigquery.dataEditor": None, "dataform.editor": None}


class Iam:
    def __init__(self):
        #: By account, each role with the datasets that it is on, or None for the whole project.
        #: An account that is not listed has what the set-up script grants.
        self.roles = {}

    def require(self, caller, permission, dataset=None):
        if not any(
            permission in ROLES[role] and (datasets is None or dataset in datasets)
            for role, datasets in self.roles.get(caller.email, SYNCING).items()
        ):
            where = f"dataset {dataset}" if dataset else "the project"
            name = permission if "." not in permission else f"bigquery.{permission}"
            message = f"Access Denied: Permission {name} denied on {where} (or it may not exist)."
            raise ApiError(403, message, "accessDenied")
