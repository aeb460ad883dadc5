"""Where flows/, tasks/, dataform/ and prefect.yaml are: in the package, or atop a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
TOP = PACKAGE if (PACKAGE / "dataform").is_dir() else PACKAGE.parents[1]
