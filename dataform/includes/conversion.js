// The body of the two conversion functions.
const legs = require("./legs");

// Any letter case will do, except that a small last letter can mean a fraction: GBp is pence.
const code = (text) => `IF(LEFT(${text}, 2) = UPPER(LEFT(${text}, 2)), ${text}, UPPER(${text}))`;

// `answers` says which routes may be used.
const body = (ctx, answers) => `
  -- Aggregates, because BigQuery cannot run a correlated subquery that has ORDER BY and LIMIT.
  CAST(COALESCE(
    (
      SELECT MIN_BY(
        ${ctx.ref("udf_exact_ratio")}(
          input_value,
          ${legs.factor1} * target.per_currency,
          ${legs.factor2},
          ${legs.divisor1} * origin.per_currency,
          ${legs.divisor2},
          target.minor_units
        ),
        ${legs.choice}
      )
      FROM ${legs.tables(ctx)}
      JOIN ${ctx.ref("currency_exchange_currencies")} AS origin ON origin.currency = routes.currency_from
      JOIN ${ctx.ref("currency_exchange_currencies")} AS target ON target.currency = routes.currency_to
      WHERE origin.code = ${code("convert_from")}
        AND target.code = ${code("convert_to")}
        AND one.date = input_date
        AND ${legs.fit}
        AND ${answers} AND NOT ${legs.isProvisional}
    ),
    -- A currency is worth 1 of itself, on any day.
    (
      SELECT MIN_BY(
        ${ctx.ref("udf_exact_ratio")}(
          input_value, target.per_currency, 1, origin.per_currency, 1, target.minor_units
        ),
        target.code
      )
      FROM ${ctx.ref("currency_exchange_currencies")} AS origin
      JOIN ${ctx.ref("currency_exchange_currencies")} AS target ON target.currency = origin.currency
      WHERE origin.code = ${code("convert_from")} AND target.code = ${code("convert_to")}
    )
  ) AS NUMERIC)`;

module.exports = { body };
