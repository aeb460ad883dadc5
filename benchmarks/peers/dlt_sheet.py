"""dlt loads rows into DuckDB: `dlt_sheet.py FOLDER CSV_FILE|SHEET_ID`."""

import csv
import os
import sys
from pathlib import Path

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"

import dlt

folder, sheet = Path(sys.argv[1]), sys.argv[2]
if sheet.endswith(".csv"):
    rows = list(csv.DictReader(Path(sheet).read_text().splitlines()))
else:
    from fxflow.gcp.worksheet import worksheet_for
    from fxflow.settings import Settings

    tab = worksheet_for(Settings(), sheet, "Costs")
    header, *cells = (row for page in tab.pages() for row in tab.displayed(page) if row)
    rows = [dict(zip(header, row, strict=True)) for row in cells]

folder.mkdir()
destination = dlt.destinations.duckdb(str(folder / "peer.duckdb"))
pipeline = dlt.pipeline("sheet", str(folder), destination=destination, dataset_name="raw")
# Parquet is its fastest route into DuckDB for rows that start as dictionaries.
pipeline.run(rows, table_name="costs", write_disposition="replace", loader_file_format="parquet")
