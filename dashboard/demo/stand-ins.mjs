// Made-up stand-ins for what a demo cannot have: a partner's API, and a language model.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const LINES = [
  ["Lan", "Chào cả nhà. Hôm nay mình chốt kế hoạch triển khai cho chi nhánh Đà Nẵng."],
  ["Minh", "Máy chủ đã cài xong, chỉ còn thiếu kết nối tới hệ thống lõi."],
  ["Lan", "Minh mở kết nối tới hệ thống lõi trước thứ Sáu nhé."],
  ["Hà", "Em sẽ soạn tài liệu hướng dẫn cho giao dịch viên trong tuần sau."],
  ["Lan", "Cần có người rà lại các mẫu hợp đồng cũ nữa."],
  ["Lan", "Vậy thống nhất chạy thử hai tuần rồi mới mở rộng."],
];

/** A meeting, in WebVTT. */
export const TRANSCRIPT = `WEBVTT\n\n${LINES.map(
  ([speaker, words], minute) => `00:0${minute}:05.000 --> 00:0${minute}:50.000\n<v ${speaker}>${words}\n`,
).join("\n")}`;

const NOTES = {
  summary: "Nhóm chốt kế hoạch triển khai tại Đà Nẵng. Máy chủ đã sẵn sàng, còn thiếu kết nối và tài liệu hướng dẫn.",
  decisions: ["Chạy thử hai tuần trước khi mở rộng."],
};

const TASKS = [
  { quote: LINES[2][1], title: "Mở kết nối tới hệ thống lõi", owner: "Minh", due: "trước thứ Sáu" },
  { quote: LINES[3][1], title: "Soạn tài liệu hướng dẫn", owner: "Hà", due: "tuần sau" },
  { quote: LINES[4][1], title: "Rà soát các mẫu hợp đồng cũ", owner: null, due: null },
];

const RECORDS = {
  "/branches": Array.from({ length: 34 }, (_, id) => ({ id, name: `Chi nhánh ${id}`, region: "VN" })),
  "/rates": Array.from({ length: 240 }, (_, id) => ({ id, rate: id % 90 === 7 ? "chưa có" : 6.5 })),
};

/** The tables that the records go into. */
export const TABLES = `create table branches (id integer primary key, name text not null);
  create table rates (id integer primary key, rate real not null);
  create table holidays (id integer primary key, day text);`;

/** Starts both on one local port. */
export async function startStandIns() {
  const server = createServer(async (request, response) => {
    const answer = (await text(request)).includes('"name":"tasks"') ? { tasks: TASKS } : NOTES;
    const completion = { choices: [{ finish_reason: "stop", message: { content: JSON.stringify(answer) } }] };
    const body = request.url === "/v1/chat/completions" ? completion : RECORDS[request.url];
    response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(body ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
