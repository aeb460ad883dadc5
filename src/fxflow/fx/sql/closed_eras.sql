SELECT first_day, last_day FROM {commons}.currency_exchange_eras WHERE is_closed ORDER BY first_day
