// How a route is priced on a day. currency_exchange_legs and udf_convert_currency share these
// pieces: through the view, DuckDB would price every pair before it looked at the function's.
const fx = require("./fx");

const tier = fx.tier("routes.first_source != routes.second_source", "one.place", "two.place");
const isProvisional = "(one.is_provisional OR two.is_provisional)";
const secondRate = "IF(routes.second_source IS NULL, 1, two.rate)";

module.exports = {
  // A route with one leg meets itself in the second join, which keeps that a plain inner one.
  tables: (ctx) => `${ctx.ref("currency_exchange_routes")} AS routes
JOIN ${ctx.ref("currency_exchange_days")} AS one
  ON one.source = routes.first_source
  AND one.currency_from = routes.first_from
  AND one.currency_to = routes.first_to
JOIN ${ctx.ref("currency_exchange_days")} AS two
  ON two.source = COALESCE(routes.second_source, routes.first_source)
  AND two.currency_from = COALESCE(routes.second_from, routes.first_from)
  AND two.currency_to = COALESCE(routes.second_to, routes.first_to)
  AND two.date = one.date`,

  // One source's daily rates are crossed only with those of the same day.
  fit: `one.rate IS NOT NULL AND two.rate IS NOT NULL AND (
  one.rate_date = two.rate_date
  OR one.source != two.source
  OR (routes.second_source IS NOT NULL AND (one.is_for_period OR two.is_for_period))
)`,

  tier,
  isProvisional,
  isInOrder: `(routes.is_needed AND ${tier} < ${fx.unordered})`,
  isBlocked: "(NOT one.is_closed AND one.date NOT BETWEEN routes.open_from AND routes.open_through)",

  // The earlier source, then final before provisional, then the better route, then the later day.
  choice: `((${tier} * 2 + IF(${isProvisional}, 1, 0)) * 10000 + routes.preference) * 1000000
  - UNIX_DATE(one.rate_date) - UNIX_DATE(two.rate_date)`,

  factor1: "IF(routes.first_is_inverted, 1, one.rate)",
  factor2: `IF(routes.second_is_inverted, 1, ${secondRate})`,
  divisor1: "IF(routes.first_is_inverted, one.rate, 1)",
  divisor2: "IF(routes.second_is_inverted, two.rate, 1)",
};
