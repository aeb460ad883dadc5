-- The logs only grow, so these rows are the same whatever has been loaded since load @last.
SELECT *
FROM {log}
WHERE load_id IN (SELECT load_id FROM {landing}.load_log WHERE load_number <= @last)
