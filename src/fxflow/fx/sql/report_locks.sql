SELECT kind, period_start, period_end, made_by, reason, COALESCE(visible_at, made_at) AS made_at
FROM {landing}.load_log
WHERE period_start <= @last AND period_end >= @first
ORDER BY load_number
