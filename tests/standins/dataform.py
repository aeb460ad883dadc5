"""The Dataform API (v1, REST), for repositories that have no Git remote."""

import base64
import re
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath
from uuid import uuid4

from tests.standins import dataform_engine
from tests.standins.http import Response
from tests.standins.oauth import SCOPE, ApiError, GoogleService, token_for

PROJECT_NUMBER = "123456789012"
ROUTE = re.compile(r"/v1/projects/([^/]+)(/locations/[^/]+/repositories[^:]*)(?::(\w+))?")
FILE_METHODS = ("writeFile", "readFile", "removeFile", "queryDirectoryContents", "searchFiles")
QUOTA_OF = dict.fromkeys(FILE_METHODS, "file accesses") | {
    "installNpmPackages": "package installations",
    "POST compilationResults": "compilations",
    "POST workflowInvocations": "workflow invocations",
}
PER_MINUTE = dict.fromkeys(QUOTA_OF.values(), 120) | {"workflow invocations": 60}
PAGE_SIZE = 50
NO_ACCOUNT = "Service account must be set when strict act as checks are enabled."


def now():
    return datetime.now(UTC).isoformat()


def parameter(request, name, default=""):
    return request.query.get(name, [default])[0]


def page(request, key, items):
    start = int(parameter(request, "pageToken", 0))
    end = start + min(int(parameter(request, "pageSize", 0)) or PAGE_SIZE, PAGE_SIZE)
    return {key: items[start:end]} | ({"nextPageToken": str(end)} if end < len(items) else {})


def entries(files):
    folders = {str(folder) for path in files for folder in PurePosixPath(path).parents} - {"."}
    return sorted([(path, "directory") for path in folders] + [(path, "file") for path in files])


def action_of(result):
    action = {"target": result["target"], "canonicalTarget": result["target"]}
    action["state"] = result["status"].replace("SUCCESSFUL", "SUCCEEDED")
    for task in result.get("tasks", []):
        if job := task.get("metadata", {}).get("bigquery", {}).get("jobId"):
            action["bigqueryAction"] = {"jobId": job}
        if task["status"] == "FAILED":
            # The service asserts inside BigQuery, so it cannot say how many rows there were.
            reason = task["errorMessage"].removeprefix("bigquery error: ")
            if reason.startswith("Assertion failed"):
                reason = "Query error: Assertion failed, expected zero rows."
            action["failureReason"] = reason
    return action


@dataclass
class Invocation:
    name: str
    service_account: str
    full_refresh: bool
    graph: dict = field(repr=False)
    state: str = "RUNNING"
    actions: list = field(default_factory=list)
    cancelled: threading.Event = field(default_factory=threading.Event)


class Dataform(GoogleService):
    """Serves one project. Invocations wait, as RUNNING, for as long as `hold` is set."""

    title = "Dataform API"
    scopes = (f"{SCOPE}cloud-platform", f"{SCOPE}bigquery")

    def __init__(self, bigquery):
        super().__init__()
        self.bigquery = bigquery
        self.may_act_as = lambda caller_email, service_account: True
        self.quotas = True
        self.hold = threading.Event()
        self.invocations = []
        self.most_running_at_once = 0
        self.resources = {}
        self.files = defaultdict(dict)
        self._installed = set()
        self._graphs = {}
        self._calls = defaultdict(list)
        self._threads = []
        self._lock = threading.Lock()

    def __exit__(self, *exception):
        super().__exit__(*exception)
        for invocation, thread in zip(self.invocations, self._threads, strict=True):
            invocation.cancelled.set()
            thread.join(60)

    def serve(self, request, caller):
        self.bigquery.iam.require(caller, "dataform")
        route = ROUTE.fullmatch(request.path)
        if not route:
            raise ApiError(404)
        name = f"projects/{PROJECT_NUMBER}{route[2]}"
        parent, _, last = name.rpartition("/")
        is_collection = name.count("/") % 2 == 0
        method = route[3] or (f"{request.method} {last}" if is_collection else request.method)
        handler = {
            "GET": lambda name, *_: self._find(name),
            "PATCH": self._patch,
            "DELETE": self._delete,
            "POST repositories": self._create_repository,
            "POST workspaces": self._create_workspace,
            "POST compilationResults": self._compile,
            "POST workflowInvocations": self._invoke,
            "GET workflowInvocations": self._list_invocations,
            "writeFile": self._write_file,
            "readFile": self._read_file,
            "removeFile": self._remove_file,
            "queryDirectoryContents": self._directory,
            "searchFiles": self._search,
            "installNpmPackages": self._install,
            "cancel": self._cancel,
            "query": self._actions,
        }.get(method)
        if not handler:
            raise ApiError(400, f"The stand-in has no {method}.")
        with self._lock:
            self._spend(QUOTA_OF.get(method))
            if last != "repositories":
                self._find(parent if is_collection else name)
            return Response(dict(handler(name, request, caller) or {}))

    def _spend(self, quota):
        if quota and self.quotas:
            recent = [when for when in self._calls[quota] if when > time.monotonic() - 60]
            if len(recent) >= PER_MINUTE[quota]:
                raise ApiError(429, f"Quota exceeded for quota metric '{quota}' per minute.")
            self._calls[quota] = [*recent, time.monotonic()]

    def _find(self, name):
        name = re.sub(r"^projects/[^/]+", f"projects/{PROJECT_NUMBER}", name)
        if name not in self.resources:
            raise ApiError(404, f"Resource '{name}' was not found")
        return self.resources[name]

    def _add(self, collection, identifier, resource):
        name = f"{collection}/{identifier}"
        if not re.fullmatch(r"[\w-]+", identifier):
            raise ApiError(400, f"Invalid ID: '{identifier}'")
        if name in self.resources:
            raise ApiError(409, f"Resource '{name}' already exists")
        self.resources[name] = resource | {"name": name}
        return self.resources[name]

    def _require_act_as(self, caller, account):
        if account and not self.may_act_as(caller.email, account):
            message = f"The caller does not have permission to act as service account: {account}"
            raise ApiError(403, message)

    def _create_repository(self, collection, request, caller):
        self._require_act_as(caller, request.json().get("serviceAccount"))
        repository = request.json() | {"createTime": now()}
        return self._add(collection, parameter(request, "repositoryId"), repository)

    def _patch(self, name, request, caller):
        given, repository = request.json(), self.resources[name]
        self._require_act_as(caller, given.get("serviceAccount"))
        for key in parameter(request, "updateMask", "serviceAccount,labels,displayName").split(","):
            repository[key] = given.get(key)
        return repository

    def _create_workspace(self, collection, request, caller):
        return self._add(collection, parameter(request, "workspaceId"), {"createTime": now()})

    def _delete(self, name, request, caller):
        del self.resources[name]
        self.files.pop(name, None)
        self._installed.discard(name)

    def _write_file(self, workspace, request, caller):
        body = request.json()
        if {"", ".."} & set(body.get("path", "").split("/")):
            raise ApiError(400, "The path must be relative to the workspace root.")
        self.files[workspace][body["path"]] = base64.b64decode(body.get("contents", ""))

    def _contents(self, workspace, path):
        if path not in self.files[workspace]:
            raise ApiError(404, f"File '{path}' was not found")
        return self.files[workspace][path]

    def _read_file(self, workspace, request, caller):
        contents = self._contents(workspace, parameter(request, "path"))
        return {"fileContents": base64.b64encode(contents).decode()}

    def _remove_file(self, workspace, request, caller):
        self._contents(workspace, request.json()["path"])
        del self.files[workspace][request.json()["path"]]

    def _directory(self, workspace, request, caller):
        folder, found = PurePosixPath(parameter(request, "path")), entries(self.files[workspace])
        children = [{kind: path} for path, kind in found if PurePosixPath(path).parent == folder]
        return page(request, "directoryEntries", children)

    def _search(self, workspace, request, caller):
        self._refuse_filter(request)
        found = [{kind: {"path": path}} for path, kind in entries(self.files[workspace])]
        return page(request, "searchResults", found)

    def _refuse_filter(self, request):
        if parameter(request, "filter"):
            raise ApiError(400, "The stand-in takes no filter: what one matches is undocumented.")

    def _install(self, workspace, request, caller):
        if "package.json" not in self.files[workspace]:
            raise ApiError(400, "No package.json file was found in the workspace.")
        self._installed.add(workspace)
        self.files[workspace]["package-lock.json"] = b"{}"

    def _compile(self, collection, request, caller):
        body = request.json()
        if "workspace" not in body:
            raise ApiError(400, "The stand-in compiles only workspaces.")
        workspace = self._find(body["workspace"])["name"]
        config = body.get("codeCompilationConfig", {})
        installed = workspace in self._installed
        graph = dataform_engine.compile_files(self.files[workspace], config, installed)
        errors = [{"message": graph["error"]}] if "error" in graph else []
        for error in graph.get("graphErrors", {}).get("compilationErrors", []):
            errors.append({"message": error.get("message"), "path": error.get("fileName")})
        body |= {"workspace": workspace, "compilationErrors": errors, "createTime": now()}
        body["dataformCoreVersion"] = graph.get("dataformCoreVersion")
        result = self._add(collection, str(uuid4()), body)
        self._graphs[result["name"]] = graph
        return result

    def _invoke(self, collection, request, caller):
        compilation = self._find(request.json().get("compilationResult", ""))
        config = request.json().get("invocationConfig", {})
        repository = self.resources[collection.rpartition("/")[0]]
        account = config.get("serviceAccount") or repository.get("serviceAccount")
        if not account:
            raise ApiError(400, NO_ACCOUNT)
        self._require_act_as(caller, account)
        if compilation["compilationErrors"]:
            raise ApiError(400, "A compilation result that has errors cannot be invoked.")
        resource = {
            "compilationResult": compilation["name"],
            "resolvedCompilationResult": compilation["name"],
            "invocationConfig": config | {"serviceAccount": account},
            "invocationTiming": {"startTime": now()},
            "state": "RUNNING",
        }
        resource = self._add(collection, f"{int(time.time())}-{uuid4()}", resource)
        full_refresh = config.get("fullyRefreshIncrementalTablesEnabled", False)
        graph = self._graphs[compilation["name"]]
        invocation = Invocation(resource["name"], account, full_refresh, graph)
        self.invocations.append(invocation)
        running = sum(each.state in ("RUNNING", "CANCELING") for each in self.invocations)
        self.most_running_at_once = max(self.most_running_at_once, running)
        self._threads.append(
            threading.Thread(target=self._run, args=(invocation, config), daemon=True)
        )
        self._threads[-1].start()
        return resource

    def _run(self, invocation, config):
        while self.hold.is_set() and not invocation.cancelled.wait(0.02):
            pass
        result = {"status": "CANCELLED"}
        if not invocation.cancelled.is_set():
            result = dataform_engine.ask("run", self._job(invocation, config), invocation.cancelled)
        with self._lock:
            invocation.actions = [action_of(each) for each in result.get("actions", [])]
            if "error" in result:
                # The CLI stopped before any action. The service has only actions to blame.
                failure = {"state": "FAILED", "failureReason": result["error"]}
                invocation.actions = [{"target": invocation.graph["targets"][0]} | failure]
            self.resources[invocation.name]["invocationTiming"]["endTime"] = now()
            self._move(
                invocation, result.get("status", "FAILED").replace("SUCCESSFUL", "SUCCEEDED")
            )

    def _job(self, invocation, config):
        targets = [
            ".".join(target[part] for part in ("database", "schema", "name") if part in target)
            for target in config.get("includedTargets", [])
        ]
        return {
            "graph": invocation.graph,
            "url": self.bigquery.url,
            "token": token_for(invocation.service_account, [f"{SCOPE}bigquery", f"{SCOPE}drive"]),
            "runConfig": {
                "fullRefresh": invocation.full_refresh,
                "actions": targets,
                "tags": config.get("includedTags", []),
                "includeDependencies": config.get("transitiveDependenciesIncluded"),
                "includeDependents": config.get("transitiveDependentsIncluded"),
            },
        }

    def _move(self, invocation, state):
        invocation.state = self.resources[invocation.name]["state"] = state

    def _invocation(self, name):
        return next(each for each in self.invocations if each.name == name)

    def _list_invocations(self, collection, request, caller):
        self._refuse_filter(request)
        order = parameter(request, "orderBy")
        if order not in ("", "name", "name asc", "name desc"):
            raise ApiError(400, "Only ordering by name is supported.")
        names = [each.name for each in self.invocations if each.name.startswith(f"{collection}/")]
        # No order is promised unless one is asked for, so the random end of the name decides.
        names.sort(key=lambda name: name if order else name[-12:], reverse=order == "name desc")
        return page(request, "workflowInvocations", [self.resources[name] for name in names])

    def _cancel(self, name, request, caller):
        invocation = self._invocation(name)
        if invocation.state != "RUNNING":
            raise ApiError(400, "Only a running workflow invocation can be cancelled.")
        self._move(invocation, "CANCELING")
        invocation.cancelled.set()

    def _actions(self, name, request, caller):
        return page(request, "workflowInvocationActions", self._invocation(name).actions)
