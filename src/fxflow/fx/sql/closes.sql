-- Each run of closed days, with the close that locked it.
SELECT first_day, last_day, made_by, COALESCE(visible_at, made_at) AS closed_at
FROM {commons}.currency_exchange_eras
JOIN {landing}.load_log ON load_number = known_through
WHERE is_closed
ORDER BY first_day
