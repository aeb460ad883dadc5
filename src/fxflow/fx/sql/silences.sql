SELECT * FROM {commons}.currency_exchange_silences WHERE last_day >= @first ORDER BY first_day
