// fxflow replaces these before each run. Their columns are listed in src/fxflow/fx/sync/batch.py.
const names = ["fetched_load", "fetched_series", "fetched_rates", "hold_events", "known_currencies"];
for (const name of names) {
  declare({ schema: fx.landing, name });
}
