-- From commons alone, which may be all that a reader is granted.
SELECT first_day, last_day FROM {commons}.currency_exchange_eras WHERE is_closed
