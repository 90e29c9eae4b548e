import { ChevronRight, CircleCheck, RotateCcw, Trash2, X } from "lucide-react";
import type { LoadResult, Reject, RejectFilter } from "millrace/sync";
import { send } from "../../api/http";
import { useMe } from "../../api/me";
import { PACE } from "../../api/resource";
import { common } from "../../language/common";
import { counted, number } from "../../language/format";
import { phrases } from "../../language/language";
import { Link } from "../../routing/link";
import { at, useQuery } from "../../routing/location";
import { Action } from "../../ui/action";
import { Json } from "../../ui/json";
import { Card } from "../../ui/layout";
import { Paged } from "../../ui/paged";
import { Empty } from "../../ui/states";
import { Time } from "../../ui/time";
import { toast } from "../../ui/toasts";

const t = phrases({
  title: ["Rejected records", "Bản ghi bị từ chối"],
  only: (table: string) => [`Only ${table}`, `Chỉ bảng ${table}`],
  retryAll: ["Load all again", "Nạp lại tất cả"],
  retry: ["Load again", "Nạp lại"],
  deleteAll: ["Delete all", "Xóa tất cả"],
  askDelete: [
    "What is deleted is not loaded, unless its source sends it again.",
    "Bản ghi đã xóa sẽ không được nạp, trừ khi nguồn gửi lại.",
  ],
  retried: (loaded: number, rejected: number) => [
    `Loaded ${counted(loaded, "record")}; ${number(rejected)} still rejected.`,
    `Đã nạp ${number(loaded)} bản ghi, còn ${number(rejected)} bản ghi bị từ chối.`,
  ],
  none: ["No rejected records", "Không có bản ghi nào bị từ chối"],
  noneText: [
    "A record that its table cannot take is kept here, with the reason, until it loads.",
    "Bản ghi không nạp được vào bảng sẽ được giữ ở đây kèm lý do, cho tới khi nạp thành công.",
  ],
});

/** The records that were not loaded, each with its reason. */
export function Rejects() {
  const { isAdmin } = useMe();
  const [query, setQuery] = useQuery();
  const table = query.table || undefined;
  const narrowed = table && (
    <button type="button" className="button chip" onClick={() => setQuery({ table: undefined })}>
      {t.only(table)}
      <X />
    </button>
  );
  return (
    <Card flush title={t.title} aside={narrowed}>
      <Paged<Reject>
        path="v1/sync/rejects"
        query={{ table }}
        pace={PACE.calm}
        empty={<Empty icon={CircleCheck} tone="good" title={t.none} text={t.noneText} />}
      >
        {(rejects) => (
          <>
            {rejects.map((reject) => (
              <Entry key={reject.id} reject={reject} />
            ))}
            {isAdmin && (
              <div className="pager">
                <Actions filter={{ table }} retry={t.retryAll} remove={t.deleteAll} />
              </div>
            )}
          </>
        )}
      </Paged>
    </Card>
  );
}

function Entry({ reject }: { reject: Reject }) {
  const { id, table, key, position, column, reason } = reject;
  const name = key ? Object.entries(key).map((pair) => pair.join(" ")) : [`#${position}`];
  return (
    <details className="fold">
      <summary>
        <ChevronRight className="chevron" />
        <span>
          <b>{name.join(", ")}</b> <code>{column ? `${table}.${column}` : table}</code>
          <small className="prose">{reason}</small>
        </span>
      </summary>
      <div className="stack">
        <Json value={reject.record} />
        <div className="row">
          {useMe().isAdmin && <Actions filter={{ ids: [id] }} retry={t.retry} remove={common.delete} />}
          <Link to={at`runs/${reject.runId}`}>{common.viewRun}</Link>
          <small>
            {reject.source} · <Time at={reject.rejectedAt} />
          </small>
        </div>
      </div>
    </details>
  );
}

function Actions({ filter, retry, remove }: { filter: RejectFilter; retry: string; remove: string }) {
  async function loadAgain() {
    const { recordCount, rejectedCount, error, status } = await send<LoadResult>(
      "POST",
      "v1/sync/rejects/retry",
      filter,
    );
    toast(error ?? t.retried(recordCount, rejectedCount), status === "success" ? "good" : "bad");
  }
  return (
    <>
      <Action label={retry} icon={RotateCcw} act={loadAgain} />
      <Action
        label={remove}
        icon={Trash2}
        look="danger"
        confirm={t.askDelete}
        done={common.deleted}
        act={() => send("POST", "v1/sync/rejects/dismiss", filter)}
      />
    </>
  );
}
