import type { LogLine, Run } from "millrace";
import { useState } from "react";
import { PACE } from "../../api/resource";
import { common } from "../../language/common";
import { timeOfDay } from "../../language/format";
import { phrases } from "../../language/language";
import { at } from "../../routing/location";
import type { Tone } from "../../ui/badge";
import { Segments } from "../../ui/controls";
import { Card } from "../../ui/layout";
import { PagedPart } from "../../ui/paged";
import { hasEnded } from "./span";

const TONES: Record<LogLine["level"], Tone> = { debug: "plain", info: "live", warn: "warn", error: "bad" };

const t = phrases({
  title: ["Logs", "Nhật ký"],
  level: ["Level", "Mức"],
  warn: ["Warnings", "Cảnh báo"],
  error: ["Errors", "Lỗi"],
  none: ["Nothing has been logged.", "Chưa có dòng nhật ký nào."],
});

/** What the run's steps logged, oldest first. */
export function Logs({ run }: { run: Run }) {
  const [level, setLevel] = useState("");
  const levels: [string, string][] = [
    ["", common.all],
    ["warn", t.warn],
    ["error", t.error],
  ];
  return (
    <Card title={t.title} aside={<Segments label={t.level} value={level} onChange={setLevel} options={levels} />}>
      <PagedPart<LogLine>
        path={at`v1/runs/${run.id}/logs`}
        query={{ level, limit: 200 }}
        pace={hasEnded(run) ? PACE.once : PACE.live}
        empty={<p className="muted">{t.none}</p>}
      >
        {(lines) => (
          <ol className="log">
            {lines.map((line) => (
              <li key={line.id} data-tone={TONES[line.level]}>
                <time dateTime={line.at}>{timeOfDay(line.at, "medium")}</time>
                <b>{line.level}</b>
                <span className="prose">
                  <span className="muted">{line.item === undefined ? line.step : `${line.step}[${line.item}]`}</span>{" "}
                  {line.message} <span className="muted">{line.fields && JSON.stringify(line.fields)}</span>
                </span>
              </li>
            ))}
          </ol>
        )}
      </PagedPart>
    </Card>
  );
}
