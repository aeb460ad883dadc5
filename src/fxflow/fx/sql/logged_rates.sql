-- The latest value of each of a source's rates, on closed days too.
SELECT currency_from, currency_to, date, rate, good_through
FROM {landing}.rate_log
JOIN {landing}.load_log USING (load_id)
WHERE source = @source AND date BETWEEN @first AND @last
QUALIFY revision = MAX(revision) OVER (PARTITION BY currency_from, currency_to, date)
