SELECT *, date + 7 AS good_through FROM {landing}.rate_log
