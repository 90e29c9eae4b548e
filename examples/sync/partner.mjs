// A small partner API with made-up data: catalogues by page, a bulk feed by cursor, and an inbox of documents.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const TOKEN_SECONDS = 60;
const pdf = readFileSync(new URL("../../samples/loan-application.pdf", import.meta.url));

const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const padded = (number, length) => String(number).padStart(length, "0");
const coded = (...names) => names.map((Name, index) => ({ Code: padded(index + 1, 2), Name }));

const catalogues = {
  provinces: coded("Sông Xanh", "Núi Bạc", "Đồng Vàng"),
  wards: numbered(240, (n) => ({ Code: padded(n, 5), Name: `Phường ${n}`, ProvinceCode: padded((n % 3) + 1, 2) })),
  "accommodation-types": coded("Khách sạn", "Nhà nghỉ", "Căn hộ du lịch"),
  "document-types": coded("Công văn", "Quyết định", "Thông báo"),
  "urgency-levels": coded("Thường", "Khẩn", "Hỏa tốc"),
  "education-levels": coded("Tiểu học", "Trung học", "Đại học"),
  "marital-statuses": coded("Chưa kết hôn", "Đã kết hôn"),
  "blood-groups": coded("A", "B", "AB", "O"),
};

const accommodations = numbered(5000, (n) => ({
  licenceNumber: `LT-${padded(n, 6)}`,
  name: `Nhà nghỉ số ${n}`,
  typeCode: padded((n % 3) + 1, 2),
  wardCode: padded((n % 240) + 1, 5),
  roomCount: 5 + (n % 60),
  // One date is impossible, to show a rejected record.
  licensedOn: n === 1234 ? "30/02/2024" : `${padded((n % 28) + 1, 2)}/${padded((n % 12) + 1, 2)}/2024`,
}));

const inbox = [
  {
    number: "101/UBND",
    subject: "Chuyển hồ sơ vay vốn",
    sentAt: "2025-03-03T08:30:00+07:00",
    files: [{ name: "ho-so.pdf", url: "/exchange/files/101" }],
  },
  {
    number: "102/STC",
    subject: "Bổ sung hồ sơ",
    sentAt: "2025-03-04T14:00:00+07:00",
    files: [{ name: "bo-sung.pdf", base64: pdf.toString("base64") }],
  },
];

/** The body of the reply to an authorised request, or nothing for an unknown path. */
function answer({ pathname, searchParams: query }) {
  if (pathname === "/exchange/files/101") return pdf;
  if (pathname === "/exchange/inbox") return inbox.filter(({ sentAt }) => sentAt >= (query.get("since") ?? ""));
  if (pathname === "/tourism/accommodations") {
    const start = Number(query.get("cursor"));
    const end = start + Number(query.get("limit"));
    return {
      code: "00",
      result: { items: accommodations.slice(start, end), next: end < accommodations.length ? end : null },
    };
  }
  const records = catalogues[pathname.replace("/catalogues/", "")];
  const [page, size] = [Number(query.get("page")), Number(query.get("size"))];
  return records && { success: true, total: records.length, data: records.slice((page - 1) * size, page * size) };
}

/** Starts the API on a free port. */
export async function startPartner() {
  const expiries = new Map();
  const server = createServer((request, response) => {
    const send = (status, body) => {
      response.writeHead(status, { "content-type": body === pdf ? "application/pdf" : "application/json" });
      response.end(body === pdf ? body : JSON.stringify(body));
    };
    const url = new URL(request.url, "http://partner");
    if (url.pathname === "/token") {
      if (request.headers.authorization !== `Basic ${btoa("platform:example")}`)
        return send(401, { error: "invalid_client" });
      const token = randomUUID();
      expiries.set(`Bearer ${token}`, Date.now() + TOKEN_SECONDS * 1000);
      return send(200, { access_token: token, expires_in: TOKEN_SECONDS });
    }
    if (!(expiries.get(request.headers.authorization) > Date.now())) return send(401, { message: "Token expired" });
    const body = answer(url);
    return body ? send(200, body) : send(404, { message: "No such catalogue" });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
