import type { MeetingItem, MeetingRecord } from "millrace/meetings";
import { type SyntheticEvent, useId, useState } from "react";
import { request, send } from "../../api/http";
import { phrases } from "../../language/language";
import { at } from "../../routing/location";
import { useChange } from "../../ui/action";
import { Field } from "../../ui/controls";
import { FormError } from "../../ui/layout";
import { toast } from "../../ui/toasts";

const t = phrases({
  owner: ["Owner", "Người phụ trách"],
  due: ["Due", "Hạn hoàn thành"],
  assign: ["Assign", "Giao việc"],
  drop: ["Not a task", "Không phải việc cần làm"],
  accepted: ["The answer is saved.", "Đã ghi nhận câu trả lời."],
});

/** Gives an unclear item its owner, or drops it. */
export function AnswerForm({ meeting, item }: { meeting: MeetingRecord; item: MeetingItem }) {
  const [owner, setOwner] = useState(item.owner ?? "");
  const [due, setDue] = useState(item.due ?? "");
  const change = useChange();
  const listId = useId();
  const known = [...meeting.items.map((each) => each.owner), ...meeting.segments.map(({ speaker }) => speaker)];
  const names = [...new Set([...item.candidates, ...known])].filter((name) => name !== null);

  async function answer(body: object) {
    const { runId } = await send<{ runId: string }>(
      "POST",
      at`v1/meetings/${meeting.id}/items/${item.number}/answer`,
      body,
    );
    // A run applies the answer. It is usually quick, and the item should not look unanswered meanwhile.
    await request(at`v1/runs/${runId}/status`, { waitSeconds: 5 });
    toast(t.accepted);
  }

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    void change.run(() => answer({ owner, due: due || null }));
  }

  return (
    <form className="stack" onSubmit={submit}>
      <div className="pair">
        <Field label={t.owner}>
          {(tie) => (
            <input {...tie} required list={listId} value={owner} onChange={(event) => setOwner(event.target.value)} />
          )}
        </Field>
        <Field label={t.due}>
          {(tie) => <input {...tie} type="date" value={due} onChange={(event) => setDue(event.target.value)} />}
        </Field>
      </div>
      <datalist id={listId}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <FormError error={change.error} />
      <div className="row">
        <button type="submit" className="button primary" aria-busy={change.isBusy}>
          {t.assign}
        </button>
        <button type="button" className="button" onClick={() => change.run(() => answer({ drop: true }))}>
          {t.drop}
        </button>
      </div>
    </form>
  );
}
