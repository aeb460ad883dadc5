-- The market schema, in SQL that PostgreSQL and DuckDB both understand.
CREATE TABLE market.bars_1m (
  symbol varchar(32) NOT NULL,
  ts timestamptz NOT NULL,
  open double precision NOT NULL,
  high double precision NOT NULL,
  low double precision NOT NULL,
  close double precision NOT NULL,
  volume double precision NOT NULL,
  PRIMARY KEY (symbol, ts)
);
COMMENT ON TABLE market.bars_1m IS 'One row for each symbol and minute. [fxflow_format=1]';

-- ODBC shows a timestamptz in the connection's zone, and Excel has no zones, so these views have
-- plain UTC times. A worksheet holds 1,048,576 rows.
CREATE VIEW market.excel_bars_1m AS
SELECT symbol, ts AT TIME ZONE 'UTC' AS ts_utc, open, high, low, close, volume
FROM market.bars_1m
WHERE ts > (SELECT MAX(ts) FROM market.bars_1m) - INTERVAL '720 hours'
ORDER BY ts DESC, symbol
LIMIT 1000000;

CREATE VIEW market.excel_bars_1h AS
{hourly};

CREATE VIEW market.excel_bars_1d AS
{daily};

-- The table of the Airflow DAG that fxflow replaces.
CREATE VIEW market.btc_1m_data AS
SELECT
  ts AS "timestamp",
  open,
  high,
  low,
  close,
  CAST(volume AS numeric(28, 8)) AS volume,
  CAST(0 AS double precision) AS dividends,
  CAST(0 AS double precision) AS stock_splits
FROM market.bars_1m
WHERE symbol = 'BTC-USD';
