CREATE TABLE versions (name text primary key, version integer not null, derived text) strict, without rowid;

CREATE TABLE runs (
  id text primary key,
  pipeline text not null,
  status text not null default 'open',
  round integer not null default 0,
  priority integer not null,
  created_at integer not null,
  finished_at integer,
  dismissed_at integer,
  deadline_at integer,
  expires_at integer,
  deadline_ms integer,
  retention_ms integer,
  caller text,
  lock text,
  key_hash text,
  error_code text,
  error_step text,
  error text,
  steps text not null,
  file text,
  input text not null
) strict;

CREATE INDEX runs_by_pipeline on runs (pipeline, id);

CREATE INDEX runs_by_caller on runs (caller, id) where caller is not null;

CREATE INDEX runs_failed on runs (id) where status = 'failed';

CREATE INDEX runs_cancelled on runs (id) where status = 'cancelled';

CREATE INDEX runs_by_deadline on runs (deadline_at) where deadline_at is not null;

CREATE INDEX runs_by_expiry on runs (expires_at) where expires_at is not null;

CREATE TABLE tasks (
  run_id text not null,
  item integer not null,
  round integer not null,
  position integer not null,
  pipe text not null,
  lane integer not null,
  state text not null,
  priority integer not null,
  rank integer not null,
  fence integer not null,
  lease_until integer,
  wake_at integer,
  attempts integer not null,
  lost integer not null,
  dispatch integer not null,
  sent_at integer,
  queued_at integer not null,
  started_at integer,
  changed_at integer not null,
  notes text,
  primary key (run_id, item)
) strict, without rowid;

CREATE INDEX tasks_ready on tasks (pipe, lane, priority desc, rank, run_id, item) where state = 'ready';

CREATE INDEX tasks_leased on tasks (lease_until) where lease_until is not null;

CREATE INDEX tasks_by_timer on tasks (wake_at) where wake_at is not null;

CREATE INDEX tasks_sent on tasks (pipe, sent_at) where sent_at is not null;

CREATE TABLE steps (
  run_id text not null,
  position integer not null,
  status text not null,
  attempts integer not null,
  items integer,
  failed_items integer,
  queued_at integer not null,
  started_at integer not null,
  finished_at integer not null,
  output text,
  primary key (run_id, position)
) strict, without rowid;

CREATE TABLE items (
  run_id text not null,
  position integer not null,
  item integer not null,
  status text not null,
  attempts integer not null,
  started_at integer not null,
  finished_at integer not null,
  output text,
  primary key (run_id, position, item)
) strict, without rowid;

CREATE TABLE lists (run_id text primary key, list text not null) strict;

CREATE TABLE failures (
  run_id text not null,
  position integer not null,
  item integer not null,
  attempt integer not null,
  failed_at integer not null,
  error text not null
) strict;

CREATE INDEX failures_by_run on failures (run_id, failed_at);

CREATE TABLE signals (
  run_id text not null,
  position integer not null,
  fingerprint text not null,
  output text not null,
  primary key (run_id, position)
) strict, without rowid;

CREATE TABLE effects (
  run_id text not null,
  key text not null,
  state text not null,
  outcome text,
  primary key (run_id, key)
) strict, without rowid;

CREATE TABLE secrets (run_id text not null, id text not null, value text, primary key (run_id, id)) strict, without rowid;

CREATE TABLE run_keys (hash text primary key, run_id text not null, fingerprint text, expires_at integer) strict, without rowid;

CREATE INDEX run_keys_by_expiry on run_keys (expires_at) where expires_at is not null;

CREATE TABLE lock_turns (lock text not null, turn integer not null, run_id text not null, primary key (lock, turn)) strict, without rowid;

CREATE UNIQUE INDEX lock_turns_by_run on lock_turns (run_id);

CREATE TABLE rate_uses (name text not null, free_at integer not null, uses integer not null, primary key (name, free_at)) strict, without rowid;

CREATE TABLE backlog (pipeline text not null, shard integer not null, runs integer not null, primary key (pipeline, shard)) strict, without rowid;

CREATE TABLE workers (
  id text not null,
  pipe text not null,
  slots integer not null,
  expires_at integer not null,
  primary key (id, pipe)
) strict, without rowid;

CREATE TABLE blobs (object text primary key, state text not null, hash text, size integer not null, released_at integer) strict, without rowid;

CREATE UNIQUE INDEX blobs_live on blobs (hash) where state = 'live';

CREATE INDEX blobs_retired on blobs (object) where state = 'retired';

CREATE INDEX blobs_by_release on blobs (released_at) where released_at is not null;

CREATE TABLE blob_refs (owner text not null, hash text not null, primary key (owner, hash)) strict, without rowid;

CREATE INDEX blob_refs_by_hash on blob_refs (hash);

CREATE TABLE blob_pauses (holder text primary key, expires_at integer not null) strict, without rowid;

CREATE TABLE api_keys (
  id text primary key,
  hash text not null unique,
  name text not null,
  scope text not null,
  pipelines text,
  created_at integer not null
) strict, without rowid;

CREATE TABLE installation (name text primary key, value text not null) strict, without rowid;

CREATE TABLE fences (last integer not null) strict;
