import { meetingStore, meetings, trello } from "../../src/kits/meetings/index.js";
import { startModel } from "../support/fakes/model.js";
import { startTrello } from "../support/fakes/trello.js";
import { timed } from "../support/runs.js";
import { setups, startApp } from "../support/setups.js";

export const ROSTER = [
  { name: "Nguyễn Thị Lan", account: "lannguyen" },
  { name: "Trần Văn Minh", aliases: ["Mike"] },
  "Lê Hùng",
  "Phạm Hưng",
];

export const MEMBERS = [
  { fullName: "Lan N.", username: "lannguyen" },
  { fullName: "Minh Tran Van", username: "tvm" },
];

/** Four tasks. Nobody can tell who said the third. */
export const TASKS = [
  {
    title: "Gửi báo giá",
    quote: "Chị Lan gửi báo giá trước thứ Sáu tuần sau nhé.",
    owner: "chị Lan",
    due: "thứ Sáu tuần sau",
  },
  {
    title: "Sửa lỗi đăng nhập",
    quote: "Anh Minh sửa lỗi đăng nhập trong ngày mai.",
    owner: "anh Minh",
    due: "ngày mai",
  },
  { title: "Đặt phòng họp", quote: "Để em đặt phòng họp.", owner: "Lan" },
  { title: "Viết tài liệu", quote: "Hùng viết tài liệu hướng dẫn.", owner: "Hùng" },
];

/** The meeting in which they are said, ten seconds apart. */
export const SEGMENTS = TASKS.map(({ quote }, index) => ({ start: index * 10, end: index * 10 + 9, text: quote }));

export const VTT = `WEBVTT\n\n${SEGMENTS.map(({ start, end, text }) => `0:${start}.0 --> 0:${end}.0\n${text}`).join("\n\n")}\n`;

/** A Monday. */
export const INPUT = { title: "Họp sprint", date: "2026-03-09", timezone: "Asia/Ho_Chi_Minh" };

/** A started app with the kit, a scripted model, a Trello board and a channel that keeps its messages. */
export async function office({ setup = setups[0], options = {}, script = {}, config = {} } = {}) {
  const times = timed();
  const model = await startModel({ tasks: TASKS, summary: "Nhóm chốt việc của sprint.", ...script });
  const board = await startTrello({ members: MEMBERS, now: times.clock.now });
  const messages = [];
  const site = await setup.site();
  const own = typeof options === "function" ? options({ model, board }) : options;
  const kit = meetings({
    model: model.options,
    roster: ROSTER,
    tracker: trello(board.options),
    notify: "team",
    ...own,
  });
  const channels = { team: (message) => void messages.push(message), ...config.channels };
  const app = await startApp(site, { pipelines: [kit], ...times, ...config, channels });

  const submit = async (content = VTT, input = {}, name = "hop.vtt") =>
    (await app.submit(kit, { input: { ...INPUT, ...input }, file: { name, content } })).id;
  return {
    ...{ app, site, kit, model, board, messages, submit },
    store: meetingStore(app),
    result: async (...given) => app.result(await submit(...given)),
    run: async (...given) => app.wait(await submit(...given)),
  };
}

/** Moves the clock on to each next try of a run, for `span` or else until it ends. Returns the run. */
export async function passTime(app, id, span = Number.POSITIVE_INFINITY) {
  const end = app.clock.now() + span;
  for (;;) {
    const run = await app.get(id);
    if (["succeeded", "failed"].includes(run.status) || (run.waitingOn && app.clock.now() >= end)) return run;
    if (run.waitingOn?.until) app.clock.advance(Math.max(0, Date.parse(run.waitingOn.until) - app.clock.now()));
    await app.wait(id, { timeout: 10 });
  }
}
