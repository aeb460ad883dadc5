-- Format 1 had one source.
SELECT source FROM {landing}.rate_log LIMIT 1
