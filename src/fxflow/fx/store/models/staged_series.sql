-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {landing}.staged_series AS
SELECT
  *
FROM {landing}.fetched_series
WHERE
  load_id = getvariable('load_id');

-- describe:
COMMENT ON TABLE {landing}.staged_series IS 'One row for each series of this load. A copy, so that a stalled run cannot change what the assertion approved. [fxflow_format=2]';
