SELECT
  load_id, kind, made_by, reason, made_at, run_date, period_start, period_end, load_number,
  visible_at, changed_from, '' AS tracked_pairs,
  IF(@source_order = '', source_order, @source_order) AS source_order
FROM {landing}.load_log
WHERE visible_at <= @known_at
