import { Layers, LockOpen } from "lucide-react";
import type { HeldLock, OpenBatch } from "millrace";
import { common, titles } from "../../language/common";
import { number } from "../../language/format";
import { phrases } from "../../language/language";
import { Link } from "../../routing/link";
import { at } from "../../routing/location";
import { Badge } from "../../ui/badge";
import { Card, Page } from "../../ui/layout";
import { PagedPart } from "../../ui/paged";
import { Empty } from "../../ui/states";
import { type Column, Table } from "../../ui/table";
import { Time } from "../../ui/time";

const t = phrases({
  batches: ["Open debounce queues", "Hàng đợi đang gom tin"],
  queue: ["Queue", "Hàng đợi"],
  debounce: ["Debounce", "Bộ gom tin"],
  size: ["Messages", "Số tin"],
  opened: ["Opened", "Mở lúc"],
  closes: ["Closes", "Sẽ đóng"],
  noBatch: ["No queue is collecting", "Không có hàng đợi nào đang gom tin"],
  noBatchText: [
    "Messages gather here until their queue falls quiet, and then become one run.",
    "Tin nhắn được gom ở đây cho tới khi không còn tin mới, rồi gộp thành một lượt chạy.",
  ],
  locks: ["Held locks", "Khóa đang được giữ"],
  holder: ["Held by", "Lượt chạy đang giữ"],
  hidden: ["A run that this key cannot see", "Lượt chạy ngoài quyền xem của bạn"],
  failed: ["Failed: retry or dismiss it", "Thất bại: hãy thử lại hoặc bỏ qua"],
  next: ["Next in line", "Kế tiếp"],
  waiting: ["In line", "Đang chờ"],
  noLock: ["No lock is held", "Không có khóa nào đang được giữ"],
  noLockText: ["Runs that share a lock go one at a time.", "Các lượt chạy chung khóa sẽ chạy lần lượt."],
});

/** What is being held back on purpose: messages in open batches, and runs behind locks. */
export function Queues() {
  const batchColumns: Column<OpenBatch>[] = [
    { title: t.queue, kind: "main", cell: ({ queueId }) => <span className="name">{queueId}</span> },
    { title: t.debounce, cell: ({ debounce }) => debounce },
    { title: t.opened, cell: ({ openedAt }) => <Time at={openedAt} /> },
    { title: t.closes, cell: ({ closesAt }) => <Time at={closesAt} /> },
    { title: t.size, kind: "figure", cell: ({ size }) => number(size) },
  ];
  const lockColumns: Column<HeldLock>[] = [
    { title: common.lock, kind: "main", cell: ({ name }) => <span className="name">{name}</span> },
    { title: t.holder, cell: ({ holder }) => (holder ? <Turn turn={holder} /> : t.hidden) },
    { title: t.next, cell: ({ line: [next] }) => next && <Turn turn={next} /> },
    { title: t.waiting, kind: "figure", cell: ({ waiting }) => number(waiting) },
  ];
  return (
    <Page title={titles.queues}>
      <Card flush title={t.batches}>
        <PagedPart<OpenBatch> path="v1/batches" empty={<Empty icon={Layers} title={t.noBatch} text={t.noBatchText} />}>
          {(batches) => <Table rows={batches} columns={batchColumns} keyOf={({ id }) => id} />}
        </PagedPart>
      </Card>
      <Card flush title={t.locks}>
        <PagedPart<HeldLock> path="v1/locks" empty={<Empty icon={LockOpen} title={t.noLock} text={t.noLockText} />}>
          {(locks) => <Table rows={locks} columns={lockColumns} keyOf={({ name }) => name} />}
        </PagedPart>
      </Card>
    </Page>
  );
}

function Turn({ turn }: { turn: HeldLock["line"][number] & { failed?: boolean } }) {
  return (
    <span>
      <Link to={at`runs/${turn.id}`}>{[turn.pipeline, turn.step].filter(Boolean).join(" › ")}</Link>{" "}
      {turn.failed && <Badge tone="bad">{t.failed}</Badge>}
      <small>
        <Time at={turn.createdAt} />
      </small>
    </span>
  );
}
