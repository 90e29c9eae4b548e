import type { Words } from "./words.js";

/** Runs and their work, blobs, locks, limits and keys. Times are milliseconds since 1970. */
export const engine = ({ id, int, big, keyed, plain, churning, fences }: Words): string => `
  create table runs (
    id ${id} primary key,
    pipeline ${id} not null,
    status text not null default 'open',
    round ${int} not null default 0,
    priority ${int} not null,
    created_at ${big} not null,
    finished_at ${big},
    dismissed_at ${big},
    deadline_at ${big},
    expires_at ${big},
    deadline_ms ${big},
    retention_ms ${big},
    caller ${id},
    lock text,
    key_hash ${id},
    error_code text,
    error_step text,
    error text,
    steps text not null,
    file text,
    input text not null
  ) ${plain};
  create index runs_by_pipeline on runs (pipeline, id);
  create index runs_by_caller on runs (caller, id) where caller is not null;
  create index runs_failed on runs (id) where status = 'failed';
  create index runs_cancelled on runs (id) where status = 'cancelled';
  create index runs_by_deadline on runs (deadline_at) where deadline_at is not null;
  create index runs_by_expiry on runs (expires_at) where expires_at is not null;

  create table tasks (
    run_id ${id} not null,
    item ${int} not null,
    round ${int} not null,
    position ${int} not null,
    pipe ${id} not null,
    lane ${int} not null,
    state text not null,
    priority ${int} not null,
    rank ${big} not null,
    fence ${big} not null,
    lease_until ${big},
    wake_at ${big},
    attempts ${int} not null,
    lost ${int} not null,
    dispatch ${int} not null,
    sent_at ${big},
    queued_at ${big} not null,
    started_at ${big},
    changed_at ${big} not null,
    notes text,
    primary key (run_id, item)
  ) ${churning};
  create index tasks_ready on tasks (pipe, lane, priority desc, rank, run_id, item) where state = 'ready';
  create index tasks_leased on tasks (lease_until) where lease_until is not null;
  create index tasks_by_timer on tasks (wake_at) where wake_at is not null;
  create index tasks_sent on tasks (pipe, sent_at) where sent_at is not null;

  create table steps (
    run_id ${id} not null,
    position ${int} not null,
    status text not null,
    attempts ${int} not null,
    items ${int},
    failed_items ${int},
    queued_at ${big} not null,
    started_at ${big} not null,
    finished_at ${big} not null,
    output text,
    primary key (run_id, position)
  ) ${keyed};

  create table items (
    run_id ${id} not null,
    position ${int} not null,
    item ${int} not null,
    status text not null,
    attempts ${int} not null,
    started_at ${big} not null,
    finished_at ${big} not null,
    output text,
    primary key (run_id, position, item)
  ) ${keyed};

  create table lists (run_id ${id} primary key, list text not null) ${plain};

  create table failures (
    run_id ${id} not null,
    position ${int} not null,
    item ${int} not null,
    attempt ${int} not null,
    failed_at ${big} not null,
    error text not null
  ) ${plain};
  create index failures_by_run on failures (run_id, failed_at);

  create table signals (
    run_id ${id} not null,
    position ${int} not null,
    fingerprint text not null,
    output text not null,
    primary key (run_id, position)
  ) ${keyed};

  create table effects (
    run_id ${id} not null,
    key ${id} not null,
    state text not null,
    outcome text,
    primary key (run_id, key)
  ) ${keyed};

  create table secrets (run_id ${id} not null, id ${id} not null, value text, primary key (run_id, id)) ${keyed};

  create table run_keys (hash ${id} primary key, run_id ${id} not null, fingerprint text, expires_at ${big}) ${keyed};
  create index run_keys_by_expiry on run_keys (expires_at) where expires_at is not null;

  create table lock_turns (lock ${id} not null, turn ${big} not null, run_id ${id} not null, primary key (lock, turn)) ${keyed};
  create unique index lock_turns_by_run on lock_turns (run_id);

  create table rate_uses (name ${id} not null, free_at ${big} not null, uses ${big} not null, primary key (name, free_at)) ${keyed};

  create table backlog (pipeline ${id} not null, shard ${int} not null, runs ${big} not null, primary key (pipeline, shard)) ${keyed};

  create table workers (
    id ${id} not null,
    pipe ${id} not null,
    slots ${big} not null,
    expires_at ${big} not null,
    primary key (id, pipe)
  ) ${keyed};

  create table blobs (object ${id} primary key, state text not null, hash ${id}, size ${big} not null, released_at ${big}) ${keyed};
  create unique index blobs_live on blobs (hash) where state = 'live';
  create index blobs_retired on blobs (object) where state = 'retired';
  create index blobs_by_release on blobs (released_at) where released_at is not null;

  create table blob_refs (owner ${id} not null, hash ${id} not null, primary key (owner, hash)) ${keyed};
  create index blob_refs_by_hash on blob_refs (hash);

  create table blob_pauses (holder ${id} primary key, expires_at ${big} not null) ${keyed};

  create table api_keys (
    id ${id} primary key,
    hash ${id} not null unique,
    name text not null,
    scope text not null,
    pipelines text,
    created_at ${big} not null
  ) ${keyed};

  create table installation (name ${id} primary key, value text not null) ${keyed};

  ${fences};
`;
