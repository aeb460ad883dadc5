-- Values that came for closed days after the close, in series that had rates for those days.
WITH versions AS (
  SELECT
    versions.*,
    load_number <= known_through AND known_through < replaced_by AS is_in_force,
    MIN(load_number) OVER (PARTITION BY source, currency_from, currency_to, first_day)
      <= known_through AS was_stored
  FROM {landing}.rate_versions AS versions
  CROSS JOIN {commons}.currency_exchange_eras
  WHERE is_closed AND date BETWEEN first_day AND last_day AND date BETWEEN @first AND @last
),

compared AS (
  SELECT
    source, currency_from, currency_to, date,
    MAX(IF(is_in_force, rate, NULL)) AS closed_rate,
    MAX_BY(rate, revision) AS latest_rate
  FROM versions
  WHERE was_stored
  GROUP BY source, currency_from, currency_to, date
)

SELECT * FROM compared WHERE closed_rate IS DISTINCT FROM latest_rate
