// The version of the format that the tables are stored in.
const format = 1;

module.exports = {
  landing: dataform.projectConfig.vars.landing,

  // Empty unless BigQuery is to read the rates from a spreadsheet.
  spreadsheetId: dataform.projectConfig.vars.spreadsheetId || "",

  format,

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
