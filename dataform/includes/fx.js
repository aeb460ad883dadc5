// The version of the format that the tables are stored in.
const format = 2;

const firstDay = "DATE '1970-01-01'";
// The place of a source that is not in the order. Others' are positions in its text.
const unplaced = 1000;
const unordered = 2 * unplaced * unplaced;

// The first day whose rates the stored tables may lack. A run that died leaves its load pending.
function changedFrom(ctx) {
  const pending = `SELECT MIN(changed_from) FROM ${ctx.ref("load_log")} WHERE visible_at IS NULL`;
  return ctx.incremental() ? `COALESCE((${pending}), ${firstDay})` : firstDay;
}

// The rows of the CTE `fresh` that differ from the stored ones. An incremental table cannot lose a
// row, so one that is no longer wanted has its values set to NULL.
function changes(ctx, keyNames, valueNames) {
  if (!ctx.incremental()) return "SELECT * FROM fresh";
  const [keys, values] = [keyNames.split(" "), valueNames.split(" ")];
  return `SELECT ${[...keys, ...values.map((name) => `fresh.${name}`)].join(", ")}
FROM fresh
FULL JOIN (SELECT * FROM ${ctx.self()} WHERE date >= ${changedFrom(ctx)}) AS stored
  USING (${keys.join(", ")})
WHERE ${values.map((name) => `fresh.${name} IS DISTINCT FROM stored.${name}`).join("\n  OR ")}`;
}

module.exports = {
  landing: dataform.projectConfig.vars.landing,

  // Empty unless BigQuery is to read the rates from a spreadsheet.
  spreadsheetId: dataform.projectConfig.vars.spreadsheetId || "",

  // The load that this run is to publish. Rows of any other are a stalled run's.
  loadId: `'${dataform.projectConfig.vars.loadId}'`,

  format,
  firstDay,
  lastDay: "DATE '2999-12-31'",
  // A load number that is never reached.
  never: 2 ** 53 - 1,
  series: "source, currency_from, currency_to",
  changedFrom,
  changes,
  plusDays: (day, count) => `DATE_ADD(${day}, INTERVAL ${count} DAY)`,

  unplaced,
  place: (source) =>
    `COALESCE(NULLIF(STRPOS(CONCAT(',', source_order, ','), CONCAT(',', ${source}, ',')), 0), ${unplaced})`,

  // Ranks a route by its sources: one alone before two together, then by the order.
  unordered,
  tier: (isMixed, one, two) => `CAST(IF(
    GREATEST(${one}, ${two}) = ${unplaced},
    ${unordered},
    (IF(${isMixed}, ${unplaced}, 0) + GREATEST(${one}, ${two})) * ${unplaced} + LEAST(${one}, ${two})
  ) AS INT64)`,

  // A published rate keeps its digits.
  shownRate: (ctx) =>
    `IF(route = 'direct', factor_1, ${ctx.ref("udf_shown_ratio")}(factor_1, factor_2, divisor_1, divisor_2))`,

  // Marks an object as fxflow's own. Dataform would add its `labels` in a second call, so a crash
  // could leave a table looking like somebody else's; this puts them in the CREATE statement.
  marked: { labels: `[("fxflow_format", "${format}")]` },

  // A day with no observation takes the last one, if that is at most this many days old.
  maxAgeDays: 7,

  // Day 0 was a Thursday.
  isWeekend: (day) => `MOD(UNIX_DATE(${day}), 7) IN (2, 3)`,

  // As in src/fxflow/fx/sync/guard.py, which screens every rate but the live one.
  largestMove: 0.25,

  // By year: one BigQuery job may write 4,000 partitions, fewer than the days since 2015.
  partitionBy: "DATE_TRUNC(date, YEAR)",
  clusterBy: ["currency_from", "currency_to"],
};
