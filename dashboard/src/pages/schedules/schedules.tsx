import { CalendarClock, Pause, Play, Plus, Zap } from "lucide-react";
import type { Run, Schedule } from "millrace";
import { send } from "../../api/http";
import { useMe } from "../../api/me";
import { common, titles } from "../../language/common";
import { counted, dateTime, NONE, number } from "../../language/format";
import { phrases } from "../../language/language";
import { Link } from "../../routing/link";
import { at, navigate, useQuery } from "../../routing/location";
import { Action } from "../../ui/action";
import { Badge, StatusBadge, type Tone } from "../../ui/badge";
import { Card, Page } from "../../ui/layout";
import { Paged } from "../../ui/paged";
import { Empty } from "../../ui/states";
import { type Column, Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { NewSchedule } from "./schedule";

const TONES: Record<Schedule["status"], Tone> = {
  active: "good",
  paused: "held",
  finished: "plain",
  undeclared: "warn",
};

const t = phrases({
  add: ["New schedule", "Thêm lịch chạy"],
  name: ["Schedule", "Lịch"],
  when: ["When", "Thời điểm"],
  next: ["Next", "Lần tới"],
  last: ["Last run", "Lần gần nhất"],
  skipped: (count: number) => [`${counted(count, "tick")} skipped`, `đã bỏ qua ${number(count)} lần`],
  active: ["Active", "Đang bật"],
  paused: ["Paused", "Tạm dừng"],
  finished: ["Finished", "Đã kết thúc"],
  undeclared: ["Not in the config", "Không còn trong cấu hình"],
  pause: ["Pause", "Tạm dừng"],
  resume: ["Resume", "Bật lại"],
  runNow: ["Run now", "Chạy ngay"],
  none: ["No schedules", "Chưa có lịch chạy nào"],
  noneText: [
    "A schedule starts a pipeline at set times, once a tick, however many servers there are.",
    "Lịch chạy khởi động quy trình theo giờ định sẵn, mỗi lần đúng một lượt dù có bao nhiêu máy chủ.",
  ],
});

/** Every schedule, with its last run and its next time. */
export function Schedules() {
  const { isAdmin } = useMe();
  const [query] = useQuery();
  if (query.new) return <NewSchedule title={t.add} />;

  const columns: Column<Schedule>[] = [
    { title: t.name, kind: "main", cell: (schedule) => <Name schedule={schedule} /> },
    { title: common.status, cell: ({ status }) => <Badge tone={TONES[status]}>{t[status]}</Badge> },
    { title: t.when, cell: (schedule) => <When schedule={schedule} /> },
    { title: t.last, cell: ({ lastRun }) => (lastRun ? <LastRun run={lastRun} /> : NONE) },
    { title: t.next, cell: (schedule) => <Next schedule={schedule} /> },
    { title: common.actions, kind: "actions", cell: (schedule) => isAdmin && <Controls schedule={schedule} /> },
  ];
  const add = isAdmin && (
    <Link to="schedules?new=true" className="button primary">
      <Plus />
      {t.add}
    </Link>
  );
  return (
    <Page title={titles.schedules} actions={add}>
      <Card flush>
        <Paged<Schedule> path="v1/schedules" empty={<Empty icon={CalendarClock} title={t.none} text={t.noneText} />}>
          {(schedules) => <Table rows={schedules} columns={columns} keyOf={({ name }) => name} />}
        </Paged>
      </Card>
    </Page>
  );
}

function Name({ schedule: { name, pipeline, skipped } }: { schedule: Schedule }) {
  return (
    <>
      <Link to={at`schedules/${name}`} className="name">
        {name}
      </Link>
      <small>{skipped > 0 ? `${pipeline} · ${t.skipped(skipped)}` : pipeline}</small>
    </>
  );
}

function When({ schedule }: { schedule: Schedule }) {
  return (
    <span>
      <code>{schedule.cron}</code>
      <small>{schedule.timezone}</small>
    </span>
  );
}

function LastRun({ run }: { run: NonNullable<Schedule["lastRun"]> }) {
  return (
    <Link to={at`runs/${run.id}`}>
      <StatusBadge status={run.status} />
      <small>
        <Time at={run.createdAt} />
      </small>
    </Link>
  );
}

function Next({ schedule: { status, nextTimes, timezone } }: { schedule: Schedule }) {
  const [next] = nextTimes;
  if (!next || status !== "active") return NONE;
  return (
    <span>
      <Time at={next} />
      <small>{dateTime(next, timezone)}</small>
    </span>
  );
}

function Controls({ schedule: { name, status } }: { schedule: Schedule }) {
  const post = (verb: string) => send<Run>("POST", at`v1/schedules/${name}/${verb}`);
  const verb = status === "paused" ? "resume" : "pause";
  return (
    <>
      <Action
        label={t.runNow}
        icon={Zap}
        look="icon"
        act={() => post("run").then(({ id }) => navigate(at`runs/${id}`))}
      />
      <Action label={t[verb]} icon={verb === "pause" ? Pause : Play} look="icon" act={() => post(verb)} />
    </>
  );
}
