-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {landing}.load_log AS
SELECT
  *
  EXCLUDE (series),
  CAST(0 AS BIGINT) AS load_number,
  made_at AS visible_at,
  run_date AS changed_from
FROM {landing}.fetched_load
WHERE
  FALSE;

-- update:
INSERT INTO {landing}.load_log BY NAME
SELECT
  *
  EXCLUDE (series),
  CAST(0 AS BIGINT) AS load_number,
  made_at AS visible_at,
  run_date AS changed_from
FROM {landing}.fetched_load
WHERE
  FALSE;

-- describe:
COMMENT ON TABLE {landing}.load_log IS 'One row for each committed load. Rows of the other logs count only if their load is here. [fxflow_format=2]';
COMMENT ON COLUMN {landing}.load_log.load_id IS 'Names the load that brought the row.';
COMMENT ON COLUMN {landing}.load_log.load_number IS '1 for the first load, then one more for each.';
COMMENT ON COLUMN {landing}.load_log.kind IS 'What made the load, such as sync, accept, upgrade or restore.';
COMMENT ON COLUMN {landing}.load_log.made_by IS 'The user and machine that made the load.';
COMMENT ON COLUMN {landing}.load_log.reason IS 'Why the load was made.';
COMMENT ON COLUMN {landing}.load_log.made_at IS 'When the load was prepared.';
COMMENT ON COLUMN {landing}.load_log.visible_at IS 'When readers could first see the load.';
COMMENT ON COLUMN {landing}.load_log.run_date IS 'The day of the load, in UTC.';
COMMENT ON COLUMN {landing}.load_log.changed_from IS 'The first day whose rates the load may have changed.';
COMMENT ON COLUMN {landing}.load_log.source_order IS 'The sources that answer, first to last.';
COMMENT ON COLUMN {landing}.load_log.tracked_pairs IS 'The pairs that were tracked.';
COMMENT ON COLUMN {landing}.load_log.period_start IS 'The period''s first day.';
COMMENT ON COLUMN {landing}.load_log.period_end IS 'The period''s last day.';
