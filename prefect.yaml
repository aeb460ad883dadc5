# `prefect deploy --all` and `fxflow serve` both read this file. See docs/prefect.md.
name: fxflow

# The flows come from the installed package, so there is no code to pull.
pull: []

deployments:
  - name: daily
    entrypoint: fxflow.flows.sync.sync
    description: Brings the warehouse's exchange rates up to date.
    tags: [fxflow]
    work_pool:
      name: "{{ $FXFLOW_WORK_POOL }}"
    # A second run waits its turn: it may be a full refresh that someone asked for.
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
    schedules:
      # The ECB publishes at about 16:00, and Google's close for the day before exists by then too.
      - slug: after-the-fixing
        cron: "45 16 * * *"
        timezone: Europe/Berlin
        active: true

  - name: own-rates
    entrypoint: fxflow.flows.import_rates.import_rates
    description: Imports your own rates from a Google Sheet or a file. Set its parameters, then turn the schedule on.
    tags: [fxflow]
    work_pool:
      name: "{{ $FXFLOW_WORK_POOL }}"
    # A second run waits its turn: it may be for another source.
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
    schedules:
      # After the daily sync, whose rates these are compared with.
      - slug: each-evening
        cron: "30 17 * * *"
        timezone: Europe/Berlin
        active: false

  - name: hourly
    entrypoint: fxflow.flows.import_sheet.import_sheet
    description: Imports a Google Sheet. Set its parameters, then turn the schedule on.
    tags: [fxflow]
    work_pool:
      name: "{{ $FXFLOW_WORK_POOL }}"
    # A second run waits its turn: it may be for another sheet.
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
    schedules:
      - slug: on-the-hour
        cron: "0 * * * *"
        timezone: UTC
        active: false

  - name: every-minute
    entrypoint: fxflow.flows.bars.bars
    description: Fetches minute bars. Its schedule would use up a free plan's managed minutes in a day.
    tags: [fxflow]
    work_pool:
      name: "{{ $FXFLOW_WORK_POOL }}"
    # A second run is dropped: the next one catches up anyway.
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW
    schedules:
      - slug: each-minute
        cron: "* * * * *"
        timezone: UTC
        active: false
