import type { Words } from "./words.js";

/** Schedules, the batches that debounces are collecting, alerts and stalls. */
export const triggers = ({ id, int, big, keyed, plain, churning }: Words): string => `
  alter table runs add column origin text;

  create table schedules (
    name ${id} primary key,
    version ${int} not null,
    state text not null,
    source text not null,
    declaration text,
    next_at ${big},
    last_tick_at ${big},
    last_run_id ${id},
    skipped ${big} not null,
    expect_ms ${big},
    active_since ${big} not null,
    pipeline ${id} not null,
    terms text not null
  ) ${plain};
  create index schedules_by_time on schedules (next_at) where next_at is not null;
  create index schedules_expected on schedules (name) where expect_ms is not null;

  create table schedule_outcomes (
    name ${id} primary key,
    run_id ${id} not null,
    status text not null,
    error text,
    finished_at ${big} not null,
    succeeded_at ${big}
  ) ${plain};

  create table batches (
    id ${id} primary key,
    queue ${id} not null,
    number ${big} not null,
    debounce ${id} not null,
    opened_at ${big} not null,
    due_at ${big} not null,
    size ${int} not null,
    bytes ${big} not null,
    queue_id text not null
  ) ${churning};
  create unique index batches_by_queue on batches (queue, number);
  create index batches_by_time on batches (due_at, number);

  create table messages (batch_id ${id} not null, position ${int} not null, data text not null, primary key (batch_id, position)) ${churning};

  create table alerts (
    id ${id} primary key,
    kind text not null,
    raised_at ${big} not null,
    is_routed ${int} not null default 0,
    pipeline ${id},
    run_id ${id},
    topic text not null,
    message text not null
  ) ${plain};
  create index alerts_by_time on alerts (raised_at);
  create index alerts_by_run on alerts (run_id) where run_id is not null;
  create index alerts_unrouted on alerts (id) where is_routed = 0;

  create table alert_deliveries (
    alert_id ${id} not null,
    channel ${id} not null,
    state text not null,
    error text,
    primary key (alert_id, channel)
  ) ${keyed};
  create index alert_deliveries_owed on alert_deliveries (channel, state, alert_id) where state <> 'sent';

  create table alert_channels (
    name ${id} primary key,
    added_at ${big} not null,
    due_at ${big} not null,
    turn ${big} not null,
    window_ends_at ${big} not null,
    window_sent ${int} not null,
    parcel text
  ) ${plain};

  create table stalls (
    key ${id} primary key,
    scope ${id} not null,
    since ${big} not null,
    seen_at ${big} not null,
    recovery text
  ) ${keyed};
`;
