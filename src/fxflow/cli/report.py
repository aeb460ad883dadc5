from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from fxflow.cli.messages import say
from fxflow.cli.options import Pairs
from fxflow.errors import InputError
from fxflow.files.writing import replacing
from fxflow.fx.pairs import parse_pairs
from fxflow.fx.queries.report import page
from fxflow.settings import load_settings


def report(
    *,
    output: Annotated[Path, Parameter(alias="-o")] = Path("fxflow-report.html"),
    pairs: Pairs = None,
) -> None:
    """Write one HTML page, which works offline, with each pair's history and the latest periods.

    Example: `fxflow report -o march.html --pairs USDEUR,GBPEUR`

    Args:
        output: The file to write.
        pairs: Only these. Without it, every tracked pair.
    """
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so give {output} a name that ends in .html.")
    html = page(load_settings(), parse_pairs(pairs or []))
    with replacing(output) as file:
        file.write(html.encode())
    say(f"Wrote {output}.")
