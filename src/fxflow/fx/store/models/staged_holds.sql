-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {landing}.staged_holds AS
SELECT
  *
FROM {landing}.hold_events
WHERE
  load_id = getvariable('load_id');

-- describe:
COMMENT ON TABLE {landing}.staged_holds IS 'One row for each value that this load holds back or releases. A copy, like staged_series. [fxflow_format=2]';
