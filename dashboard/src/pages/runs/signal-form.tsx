import { Send } from "lucide-react";
import type { Run } from "millrace";
import { type SyntheticEvent, useState } from "react";
import { send } from "../../api/http";
import type { PipelineInfo } from "../../api/me";
import { PACE, useResource } from "../../api/resource";
import { dateTime } from "../../language/format";
import { phrases } from "../../language/language";
import { at } from "../../routing/location";
import { useChange } from "../../ui/action";
import { JsonField } from "../../ui/json";
import { Card, FormError } from "../../ui/layout";
import { exampleOf } from "../start/example";

const t = phrases({
  title: (step: string) => [`${step} is waiting for an answer`, `Bước ${step} đang chờ phản hồi`],
  answer: ["Answer, as JSON", "Phản hồi (JSON)"],
  until: (iso: string) => [`It waits until ${dateTime(iso)}.`, `Hạn phản hồi: ${dateTime(iso)}.`],
  send: ["Send answer", "Gửi phản hồi"],
});

/** Answers the `waitFor` that a run is at. */
export function SignalForm({ run, step }: { run: Run; step: string }) {
  const pipeline = useResource<PipelineInfo>(at`v1/pipelines/${run.pipeline}`, PACE.once).data;
  const [typed, setTyped] = useState<string>();
  const text = typed ?? exampleOf(pipeline?.steps.find(({ name }) => name === step)?.signal);
  const change = useChange();
  const until = run.waitingOn?.until;

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    void change.run(() => send("POST", at`v1/runs/${run.id}/signals/${step}`, text.trim() || "{}"));
  }

  return (
    <Card title={t.title(step)}>
      <form className="stack" onSubmit={submit}>
        <JsonField label={t.answer} hint={until && t.until(until)} value={text} onChange={setTyped} />
        <FormError error={change.error} />
        <div className="row">
          <button type="submit" className="button primary" aria-busy={change.isBusy}>
            <Send />
            {t.send}
          </button>
        </div>
      </form>
    </Card>
  );
}
