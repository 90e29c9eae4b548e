import type { Words } from "./words.js";

/** Figures, steps' logs, trace contexts, and indexes for operators' lists. None of them is written by a plain run. */
export const monitoring = ({ id, int, big, plain }: Words): string => `
  alter table runs add column trace text;

  alter table workers add column host text;
  alter table workers add column pid ${int};
  alter table workers add column started_at ${big};

  create table tallies (
    interval_ms ${int} not null,
    at ${big} not null,
    pipeline ${id} not null,
    tally text not null,
    primary key (interval_ms, at, pipeline)
  ) ${plain};

  create table logs (
    run_id ${id} not null,
    id ${id} not null,
    at ${big} not null,
    level text not null,
    step text not null,
    item ${int} not null,
    attempt ${int} not null,
    message text not null,
    fields text,
    primary key (run_id, id)
  ) ${plain};

  create index runs_unsuccessful on runs (pipeline, status, id) where status = 'failed' or status = 'cancelled';
  create index alerts_by_pipeline on alerts (pipeline, id);
  create index runs_dead on runs (id) where status = 'failed' and dismissed_at is null;
  create index runs_dead_by_cause on runs (pipeline, error_step, error_code, id) where status = 'failed' and dismissed_at is null;
  create index tasks_parked on tasks (state, pipe, queued_at) where state <> 'running' and state <> 'ready' and state <> 'halted';
`;
