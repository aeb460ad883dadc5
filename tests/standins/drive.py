"""Google Drive v3: who owns a spreadsheet, and who may see it."""

import re
import secrets
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.standins.discovery import DescribedService, unsupported
from tests.standins.grid import Book
from tests.standins.oauth import ApiError

SPREADSHEET = "application/vnd.google-apps.spreadsheet"
ROLES = [None, "reader", "commenter", "writer", "fileOrganizer", "organizer", "owner"]
FILE_FIELDS = "kind,id,name,mimeType"
DEFAULT_FIELDS = {
    "drive.files.list": f"kind,nextPageToken,incompleteSearch,files({FILE_FIELDS})",
    "drive.permissions.create": "kind,id,type,role",
    "drive.permissions.list": "kind,permissions(kind,id,type,role)",
}
QUOTED = r"""(?:'((?:[^'\\]|\\.)*)'|"([^"]*)")"""


@dataclass
class File:
    id: str
    name: str
    owner: str | None  # None in a shared drive.
    book: Book
    shared: dict  # Role by email, or by "anyone".
    parents: list = field(default_factory=list)
    drive_id: str | None = None
    trashed: bool = False
    writers_can_share: bool = True
    app_properties: dict = field(default_factory=dict)
    created: datetime = field(default_factory=lambda: datetime.now(UTC))


class Drive(DescribedService):
    title = "Google Drive API"
    document = "drive.v3"

    def __init__(self):
        super().__init__()
        self.files = {}
        self.shared_drives = {}
        #: Ids of folders in someone's own Drive, in which every caller may create files.
        self.folders = set()
        self.service_accounts_can_own = False
        self.public_sharing_allowed = True

    def add_spreadsheet(
        self,
        owner="person@example.com",
        shared=(),
        name="Untitled spreadsheet",
        locale="en_US",
        file_id=None,
    ):
        file = File(
            file_id or "1" + secrets.token_urlsafe(32), name, owner, Book(locale), dict(shared)
        )
        self.files[file.id] = file
        return file.id

    def roles(self, file):
        roles = dict(self.shared_drives.get(file.drive_id, {}))
        for who, role in file.shared.items():
            roles[who] = max(role, roles.get(who), key=ROLES.index)
        return roles | ({file.owner: "owner"} if file.owner else {})

    def can(self, file, email, role):
        roles = self.roles(file)
        return any(ROLES.index(roles.get(who)) >= ROLES.index(role) for who in (email, "anyone"))

    def can_read(self, file_id, email):
        return file_id in self.files and self.can(self.files[file_id], email, "reader")

    def default_fields(self, method):
        return DEFAULT_FIELDS.get(method, FILE_FIELDS)

    def files_create(self, email, parameters, body):
        if body.get("mimeType") != SPREADSHEET:
            raise unsupported("files other than spreadsheets")
        parent = (body.get("parents") or ["root"])[0]
        role = self.shared_drives.get(parent, {}).get(email)
        if role and parameters.get("supportsAllDrives"):
            if ROLES.index(role) < ROLES.index("writer"):
                message = "Insufficient permissions for the specified parent."
                raise ApiError(403, message, "insufficientParentPermissions")
        elif parent not in {"root", *self.folders}:
            raise ApiError(404, f"File not found: {parent}.")
        elif email.endswith(".gserviceaccount.com") and not self.service_accounts_can_own:
            message = "The user's Drive storage quota has been exceeded."
            raise ApiError(403, message, "storageQuotaExceeded")
        file = self.files[self.add_spreadsheet(None if role else email, name=body.get("name", ""))]
        file.parents, file.drive_id = [parent], parent if role else None
        file.app_properties = body.get("appProperties", {})
        return self._describe(file, email)

    def files_get(self, email, parameters, body):
        return self._describe(self._open(email, parameters, "reader"), email)

    def files_list(self, email, parameters, body):
        corpora, drive_id = parameters.get("corpora", "user"), parameters.get("driveId")
        everywhere = all(map(parameters.get, ("includeItemsFromAllDrives", "supportsAllDrives")))
        if (corpora == "drive") != bool(drive_id):
            message = "The driveId parameter must be specified if and only if corpora is drive."
            raise ApiError(403, message, "teamDriveIdRequiresTeamDriveCorpora")
        if corpora in ("drive", "allDrives") and not everywhere:
            message = "The includeItemsFromAllDrives parameter must be set to true."
            raise ApiError(403, message, "includeItemsFromAllDrivesRequired")
        if drive_id and email not in self.shared_drives.get(drive_id, {}):
            raise ApiError(404, f"Shared drive not found: {drive_id}")
        tests = _query(parameters.get("q", ""))
        visible = [
            self._describe(file, email)
            for file in self.files.values()
            if email in self.roles(file)
            and (everywhere or not file.drive_id)
            and drive_id in (None, file.drive_id)
        ]
        found = [file for file in visible if all(test(file) for test in tests)]
        # Newest first unless asked otherwise, so that nobody comes to rely on the order.
        if parameters.get("orderBy") != "createdTime":
            found.reverse()
        start = int(parameters.get("pageToken", 0))
        end = start + parameters.get("pageSize", 100)
        reply = {"kind": "drive#fileList", "incompleteSearch": False, "files": found[start:end]}
        return reply | ({"nextPageToken": str(end)} if end < len(found) else {})

    def files_update(self, email, parameters, body):
        file = self._open(email, parameters, "fileOrganizer" if "trashed" in body else "writer")
        file.name = body.get("name", file.name)
        file.trashed = body.get("trashed", file.trashed)
        merged = file.app_properties | body.get("appProperties", {})
        file.app_properties = {key: value for key, value in merged.items() if value is not None}
        return self._describe(file, email)

    def files_delete(self, email, parameters, body):
        del self.files[self._open(email, parameters, "organizer").id]

    def permissions_list(self, email, parameters, body):
        roles = self.roles(self._open(email, parameters, "writer"))
        permissions = [_permission(*item) for item in roles.items()]
        return {"kind": "drive#permissionList", "permissions": permissions}

    def permissions_create(self, email, parameters, body):
        file = self._open(email, parameters, "writer")
        who = "anyone" if body.get("type") == "anyone" else body.get("emailAddress")
        if not who or "type" not in body or body.get("role") not in ROLES[1:4]:
            raise ApiError(400, "The permission's type, role or address is invalid.", "invalid")
        if who == "anyone" and "sendNotificationEmail" in parameters:
            message = "The sendNotificationEmail parameter is only applicable for users and groups."
            raise ApiError(403, message, "invalidSharingRequest")
        if who == "anyone" and not self.public_sharing_allowed:
            raise ApiError(
                400, "Bad Request. This item cannot be shared.", "publishOutNotPermitted"
            )
        file.shared[who] = body["role"]
        return _permission(who, body["role"])

    def permissions_delete(self, email, parameters, body):
        file = self._open(email, parameters, "writer")
        for who, role in file.shared.items():
            if _permission(who, role)["id"] == parameters["permissionId"]:
                del file.shared[who]
                return
        raise ApiError(404, f"Permission not found: {parameters['permissionId']}.")

    def _open(self, email, parameters, role):
        file = self.files.get(file_id := parameters["fileId"])
        hidden = file and file.drive_id and not parameters.get("supportsAllDrives")
        if hidden or not self.can_read(file_id, email):
            raise ApiError(404, f"File not found: {file_id}.")
        if not self.can(file, email, role):
            message = "The user does not have sufficient permissions for this file."
            raise ApiError(403, message, "insufficientFilePermissions")
        return file

    def _describe(self, file, email):
        created = file.created.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        described = {
            "kind": "drive#file",
            "id": file.id,
            "name": file.name,
            "mimeType": SPREADSHEET,
            "trashed": file.trashed,
            "createdTime": created,
            "modifiedTime": created,
            "webViewLink": f"https://docs.google.com/spreadsheets/d/{file.id}/edit",
            "capabilities": {
                "canEdit": self.can(file, email, "writer"),
                "canShare": self.can(
                    file, email, "writer" if file.writers_can_share else "organizer"
                ),
                "canTrash": self.can(file, email, "fileOrganizer"),
                "canDelete": self.can(file, email, "organizer"),
            },
        }
        if file.drive_id:
            described["driveId"] = file.drive_id
        else:
            described["ownedByMe"] = file.owner == email
            described["owners"] = [{"emailAddress": file.owner, "me": file.owner == email}]
            if self.can(file, email, "writer"):
                described["permissions"] = [_permission(*item) for item in self.roles(file).items()]
        optional = {"parents": file.parents, "appProperties": file.app_properties}
        return described | {name: value for name, value in optional.items() if value}


def _permission(who, role):
    common = {"kind": "drive#permission", "role": role}
    if who == "anyone":
        return common | {"id": "anyoneWithLink", "type": "anyone", "allowFileDiscovery": False}
    return common | {"id": str(zlib.crc32(who.encode())), "type": "user", "emailAddress": who}


def _query(text):
    """A test of a file for each term. Strings are set aside first, as they may hold `and`."""
    strings = iter(re.sub(r"\\(.)", r"\1", one or two) for one, two in re.findall(QUOTED, text))
    shape = re.sub(r"\s", "", re.sub(QUOTED, "?", text)).replace("?andvalue", "?,value")
    return [_term(term, strings) for term in shape.split("and") if shape]


def _term(shape, strings):
    values = [next(strings) for _ in range(shape.count("?"))]
    match shape:
        case "name=?" | "mimeType=?":
            return lambda file: file[shape[:-2]] == values[0]
        case "trashed=true" | "trashed=false":
            return lambda file: file["trashed"] == shape.endswith("true")
        case "appPropertieshas{key=?,value=?}":
            return lambda file: file.get("appProperties", {}).get(values[0]) == values[1]
        case "?inparents" | "parentsin?":  # gspread sends the second.
            return lambda file: values[0] in file.get("parents", ())
        case "sharedWithMe" | "sharedWithMe=true":
            return lambda file: file.get("ownedByMe") is False
    raise ApiError(400, "Invalid Value", "invalid")
