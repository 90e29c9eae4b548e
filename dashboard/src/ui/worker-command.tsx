const SHELL_WORD = /^[\p{L}\p{M}\p{N}_:.-]+$/u;

/** The command that starts a worker for one step. A name may hold spaces, but nothing that quotes do not tame. */
export function WorkerCommand({ pipeline, step }: { pipeline: string; step: string }) {
  const name = `${pipeline}.${step}`;
  return <code>millrace worker --only {SHELL_WORD.test(name) ? name : `"${name}"`}</code>;
}
