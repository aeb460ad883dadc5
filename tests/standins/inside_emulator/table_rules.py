"""What BigQuery records about tables, or refuses to do to them, and the emulator does not."""

from local_bigquery.catalog import ddl, metadata, names, tables
from local_bigquery.engine import types
from local_bigquery.errors import BigQueryError
from local_bigquery.jobs import load, query, runner
from local_bigquery.models import Table
from local_bigquery.sql.translate import translate
from sqlglot import exp

MOST_PARTITIONS = 4000
plain_apply, plain_definition, plain_run = ddl.apply, ddl._definition, query._run


def apply(tree, *rest):
    """The emulator would list a function among the tables too."""
    if tree.args.get("kind") != "FUNCTION":
        plain_apply(tree, *rest)


def definition(tree, project, dataset):
    """An external table is an ordinary one, which the front refills before it is read."""
    if not tree.find(exp.ExternalProperty):
        return plain_definition(tree, project, dataset)
    options = {
        each.name.lower(): each.args.get("value") for each in tree.args["properties"].expressions
    }
    sheet = {"range": "sheet_range", "skipLeadingRows": "skip_leading_rows"}
    source = {
        "sourceFormat": tree.find(exp.FileFormatProperty).name.upper(),
        "sourceUris": [uri.name for uri in options["uris"].expressions],
        "googleSheetsOptions": {key: options[o].name for key, o in sheet.items() if o in options},
    }
    return {"type": "EXTERNAL", "externalDataConfiguration": source}


def require_type(reference, wanted):
    stored = metadata.load(Table, *reference)
    actual = stored and (stored.type or ("VIEW" if stored.view else "TABLE"))
    if actual not in (None, wanted):
        problem = f"is not allowed for this operation because it currently has type {actual}."
        raise BigQueryError("invalid", f"{names.label(*reference)} {problem}")


def limit_partitions(cursor, tree, context):
    partition = tree.find(exp.PartitionedByProperty)
    if not (partition and tree.expression) or partition.this.text("unit") in ("MONTH", "YEAR"):
        return
    count = exp.Count(this=exp.Distinct(expressions=[partition.this.copy()]))
    counting = exp.select(count).from_(tree.expression.subquery("written"))
    (written,) = cursor.execute(*translate(counting, context)).fetchone()
    if written > MOST_PARTITIONS:
        problem = f"allowed {MOST_PARTITIONS}, query produces at least {written} partitions"
        raise BigQueryError("invalidQuery", f"Too many partitions produced by query, {problem}")


def run_statement(cursor, tree, context, *rest):
    if isinstance(tree, exp.Create) and tree.kind in ("TABLE", "VIEW"):
        if tree.args.get("replace"):
            target = names.reference(tree.find(exp.Table), context.project_id, context.dataset_id)
            require_type(target, "EXTERNAL" if tree.find(exp.ExternalProperty) else tree.kind)
        limit_partitions(cursor, tree, context)
    return plain_run(cursor, tree, context, *rest)


def described(table):
    return [(each.name, types.duckdb_type(each)) for each in tables.columns(*table)]


def run_load(cursor, config, upload):
    target = tables.reference(config.destinationTable)
    require_type(target, "TABLE")
    is_new = not tables.exists(*target)
    columns = [] if is_new else described(target)
    disposition = config.writeDisposition
    if disposition == "WRITE_TRUNCATE_DATA" and not is_new and config.schema_:
        given = [(each.name, types.duckdb_type(each)) for each in config.schema_.fields]
        if not set(given) <= set(columns):
            problem = f"Provided Schema does not match Table {names.label(*target)}."
            raise BigQueryError("invalid", problem)
    statistics = load.run(cursor, config, upload)
    if disposition == "WRITE_TRUNCATE" and (stored := metadata.load(Table, *target)):
        # BigQuery does not promise to keep them.
        metadata.save(stored.without("labels").without("description"), *target)
    if is_new and config.destinationTableProperties:
        tables.annotate(target, Table.model_validate(config.destinationTableProperties.dump()))
    return statistics


def install():
    tables.STORED_TYPES += ("EXTERNAL",)
    ddl.apply = apply
    ddl._definition = definition
    query._run = run_statement
    runner.HANDLERS["load"] = run_load
