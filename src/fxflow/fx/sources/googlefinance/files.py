"""The spreadsheet as a file in Drive: finding, creating, sharing and discarding it."""

import logging

from fxflow.errors import SourceError
from fxflow.gcp.account import Account
from fxflow.gcp.calls import GoogleError
from fxflow.gcp.sheets import Drive, Json, spreadsheet_url
from fxflow.settings import Settings

log = logging.getLogger(__name__)

NAME = "Currency Exchange History"
SPREADSHEET = "application/vnd.google-apps.spreadsheet"


class Files:
    """Files that fxflow creates carry the name of the warehouse that owns them."""

    def __init__(self, settings: Settings, account: Account, owner: str) -> None:
        self._settings, self._account, self._owner = settings, account, owner
        self._drive = Drive(settings, account)

    def find(self, file_id: str) -> Json | None:
        """None if it is gone. Drive says the same of a file that is not shared with us."""
        try:
            file = self._drive.call(
                "get",
                f"/{file_id}",
                fields="id,trashed,appProperties,capabilities(canEdit,canShare)",
            )
        except GoogleError as error:
            if error.status == 404:
                return None
            raise
        return None if file.get("trashed") else file

    def is_ours(self, file: Json) -> bool:
        return bool(file.get("appProperties", {}).get("fxflow_owner") == self._owner)

    def create(self, *, instead_of: str | None = None) -> Json:
        properties = {"fxflow_owner": self._owner}
        body: Json = {"name": NAME, "mimeType": SPREADSHEET, "appProperties": properties}
        if self._settings.shared_drive_id:
            body["parents"] = [self._settings.shared_drive_id]
        mark = f"key='fxflow_owner' and value='{self._owner}'"

        def attempt() -> Json:
            # A lost reply or a killed run may already have left one.
            made = self._drive.once(
                "get",
                "",
                q=f"appProperties has {{{mark}}} and trashed=false",
                corpora="allDrives",
                includeItemsFromAllDrives="true",
                fields="files(id,appProperties)",
            )
            spare: list[Json] = [each for each in made.get("files", []) if each["id"] != instead_of]
            return (
                spare[0] if spare else self._drive.once("post", "", body, fields="id,appProperties")
            )

        try:
            return self._drive.service.call(attempt)
        except GoogleError as error:
            if "storagequotaexceeded" in error.detail:
                raise SourceError(
                    f"{self._account} cannot own files, so fxflow cannot create its spreadsheet. "
                    f"Create an empty one yourself, share it with {self._account} as an Editor, "
                    "and set FXFLOW_SPREADSHEET_ID to its address. Or add that account to a "
                    "shared drive as a Content manager, and set FXFLOW_SHARED_DRIVE_ID."
                ) from error
            if (
                self._settings.shared_drive_id
                and error.status in (403, 404)
                and "disabled" not in error.detail
            ):
                raise SourceError(
                    f"Cannot create a file in the shared drive {self._settings.shared_drive_id}. "
                    f"Check FXFLOW_SHARED_DRIVE_ID, and add {self._account} as a Content manager."
                ) from error
            raise

    def discard(self, file_id: str) -> None:
        # The bin can be undone, and needs less access to a shared drive than deleting does.
        self._drive.call("patch", f"/{file_id}", {"trashed": True})

    def share_with_dataform(self, file: Json) -> list[Json] | None:
        """Gives the permissions that the file had, or None if we may not share it."""
        if not (self.is_ours(file) or file["capabilities"].get("canShare")):
            return None  # Only its owner may, and Drive would not even list who can read it.
        fields = "permissions(id,type,emailAddress)"
        listed = self._drive.call(
            "get", f"/{file['id']}/permissions", fields=fields, pageSize="100"
        )
        granted: list[Json] = listed.get("permissions", [])
        reader = self._settings.warehouse == "bigquery" and self._settings.dataform_service_account
        if reader and reader.lower() not in {
            each.get("emailAddress", "").lower() for each in granted
        }:
            grant = {"type": "user", "role": "reader", "emailAddress": reader}
            self._grant(file, reader, grant, sendNotificationEmail="false")
        return granted

    def share(self, file: Json) -> None:
        if (granted := self.share_with_dataform(file)) is None:
            return
        public = [each["id"] for each in granted if each["type"] == "anyone"]
        if self._settings.public_link and not public:
            self._grant(file, "anyone who has the link", {"type": "anyone", "role": "reader"})
        elif not self._settings.public_link and self.is_ours(file):
            for permission in public:
                self._drive.call("delete", f"/{file['id']}/permissions/{permission}")

    def _grant(self, file: Json, who: str, grant: Json, **query: str) -> None:
        try:
            self._drive.call("post", f"/{file['id']}/permissions", grant, **query)
        except GoogleError as error:
            if error.status not in (400, 403):
                raise
            # They may have access another way, such as through a group.
            log.warning(
                "Drive would not let fxflow share %s with %s. Its owner, or your Workspace "
                "administrator, can.",
                spreadsheet_url(file["id"]),
                who,
            )
