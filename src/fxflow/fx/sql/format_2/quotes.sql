SELECT *, 'googlefinance' AS source FROM {commons}.currency_exchange_quotes
