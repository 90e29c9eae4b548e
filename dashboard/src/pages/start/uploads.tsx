import { ArrowUpRight, FileText, X } from "lucide-react";
import type { Run } from "millrace";
import { useCallback, useRef, useState } from "react";
import { upload } from "../../api/http";
import { common } from "../../language/common";
import { percent, size } from "../../language/format";
import { phrases } from "../../language/language";
import { Link } from "../../routing/link";
import { at } from "../../routing/location";

const t = phrases({ remove: (name: string) => [`Remove ${name}`, `Bỏ tệp ${name}`] });

/** A chosen file, and how far it has come. */
export interface Upload {
  key: number;
  file: File;
  /** The share that has been sent, while it is being sent. */
  sent?: number;
  runId?: string;
  error?: string;
}

/** The chosen files. `send` goes through those that have no run yet, and a refusal of one stops no other. */
export function useUploads() {
  const [uploads, setUploads] = useState<Upload[]>([]);
  const count = useRef(0);
  const pending = uploads.filter(({ runId }) => !runId);

  const add = useCallback((files: File[]) => {
    const added = files.map((file) => ({ key: count.current++, file }));
    setUploads((all) => [...all, ...added]);
  }, []);

  async function sendOne({ key, file }: Upload, path: string, input: string): Promise<Run | undefined> {
    const report = (state: Partial<Upload>) =>
      setUploads((all) => all.map((each) => (each.key === key ? { key, file, ...state } : each)));
    const form = new FormData();
    if (input) form.set("input", input);
    form.set("file", file);
    try {
      const run = await upload<Run>(path, form, (sent) => report({ sent }));
      report({ runId: run.id });
      return run;
    } catch (error) {
      report({ error: (error as Error).message });
      return undefined;
    }
  }

  async function send(path: string, input: string): Promise<(Run | undefined)[]> {
    const runs = [];
    for (const each of pending) runs.push(await sendOne(each, path, input));
    return runs;
  }

  const remove = (key: number) => setUploads((all) => all.filter((each) => each.key !== key));
  return { uploads, pending, add, remove, send };
}

/** One chosen file. It can be removed until sending begins. */
export function UploadRow({ upload: { file, sent, runId, error }, onRemove }: { upload: Upload; onRemove?(): void }) {
  return (
    <li className="upload" data-tone={error ? "bad" : runId ? "good" : "live"}>
      <FileText />
      <div>
        <span className="name">{file.name}</span>
        <small role={error && "alert"} className={error && "toned"}>
          {error ?? size(file.size)}
        </small>
        {sent !== undefined && (
          <span className="meter">
            <i style={{ width: percent(sent) }} />
          </span>
        )}
      </div>
      {runId ? (
        <Link to={at`runs/${runId}`} className="button">
          {common.viewRun}
          <ArrowUpRight />
        </Link>
      ) : (
        <button
          type="button"
          className="button icon"
          aria-label={t.remove(file.name)}
          disabled={!onRemove}
          onClick={onRemove}
        >
          <X />
        </button>
      )}
    </li>
  );
}
