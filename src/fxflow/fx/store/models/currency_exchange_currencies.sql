-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {commons}.currency_exchange_currencies AS
SELECT
  code,
  currency,
  per_currency,
  minor_units,
  is_crypto
FROM {landing}.known_currencies;

-- describe:
COMMENT ON TABLE {commons}.currency_exchange_currencies IS 'One row for each code that fxflow knows: of a currency, or of a fraction of one such as pence. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_currencies.code IS 'How the currency, or the fraction of it, is written.';
COMMENT ON COLUMN {commons}.currency_exchange_currencies.currency IS 'ISO 4217 code, or a crypto currency''s ticker.';
COMMENT ON COLUMN {commons}.currency_exchange_currencies.per_currency IS 'How many of this unit make one of its currency: 100 for pence, else 1.';
COMMENT ON COLUMN {commons}.currency_exchange_currencies.minor_units IS 'Decimal places of an amount in this currency.';
COMMENT ON COLUMN {commons}.currency_exchange_currencies.is_crypto IS 'Whether the currency trades every day of the week.';
