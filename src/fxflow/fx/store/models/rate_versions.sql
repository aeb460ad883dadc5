-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {landing}.rate_versions AS
SELECT
  log.*,
  loads.load_number,
  COALESCE(newer.load_number, 9007199254740991) AS replaced_by
FROM {landing}.rate_log AS log
JOIN {landing}.load_log AS loads
  USING (load_id)
LEFT JOIN (
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    revision - 1 AS revision,
    load_number
  FROM {landing}.rate_log
  JOIN {landing}.load_log
    USING (load_id)
  WHERE
    revision > 1
) AS newer
  USING (source, currency_from, currency_to, date, revision);

-- describe:
COMMENT ON VIEW {landing}.rate_versions IS 'One row for each committed value, with the numbers of the loads that brought it and replaced it. [fxflow_format=2]';
