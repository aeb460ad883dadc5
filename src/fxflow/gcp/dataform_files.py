"""The files of dataform/, as hosted Dataform wants them."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache

from fxflow.layout import TOP

PROJECT = TOP / "dataform"
DIGEST = "fxflow-digest.txt"


@cache
def hosted_files() -> dict[str, bytes]:
    paths = sorted([*PROJECT.glob("definitions/**/*.*"), *PROJECT.glob("includes/*.js")])
    return project_files(
        {path.relative_to(PROJECT).as_posix(): path.read_bytes() for path in paths}
    )


def project_files(models: Mapping[str, bytes]) -> dict[str, bytes]:
    """The digest comes last, so that it vouches for a whole upload."""
    files = dict(models)
    # With the version here and no package.json, Dataform needs no separate install step.
    core = json.loads((PROJECT / "package.json").read_bytes())["dependencies"]["@dataform/core"]
    settings = (PROJECT / "workflow_settings.yaml").read_text()
    files["workflow_settings.yaml"] = f"{settings}dataformCoreVersion: {core}\n".encode()
    return files | {DIGEST: hashlib.sha256(repr(files).encode()).hexdigest().encode()}
