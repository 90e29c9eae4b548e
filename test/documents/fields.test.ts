import { expect, test } from "vitest";
import { parseDate } from "../../src/kits/documents/fields/date.js";
import { findFields } from "../../src/kits/documents/fields/find.js";
import { parseNumber } from "../../src/kits/documents/fields/number.js";
import type { FieldRule } from "../../src/kits/documents/fields/rules.js";

test.each([
  ["850.000.000 đồng", 850_000_000],
  ["500.000đ", 500_000],
  ["VND 500,000", 500_000],
  ["USD 1,275.50 on the first day.", 1275.5],
  ["1.275,50 €", 1275.5],
  ["850 000 000", 850_000_000],
  ["CHF 1'275.50", 1275.5],
  ["12,34,567.80", 1_234_567.8],
  ["8,5% một năm", 8.5],
  ["0.125", 0.125],
  ["$.50", 0.5],
  ["120 tháng.", 120],
  ["1,2 tỷ đồng", 1_200_000_000],
  ["850 triệu", 850_000_000],
  ["850tr", 850_000_000],
  ["120 trđ", 120_000_000],
  ["500k", 500_000],
  ["USD 1.5M", 1_500_000],
  ["2bn", 2_000_000_000],
  ["4.5m", 4.5],
  ["3 trang", 3],
  ["-$40.10", -40.1],
  ["(1,200.00)", -1200],
])("%s is the number %d", (text, value) => {
  expect(parseNumber(text)).toEqual({ value });
});

test.each([
  ["1.234", "decimalMark"],
  ["1,234", "decimalMark"],
  ["1.23.4", "not a valid number"],
  ["85O.000.000", "not a plain number"],
  ["850. 000.000", "not a plain number"],
  ["1 tỷ 200 triệu", "not a plain number"],
  ["1tr5", "not a plain number"],
  ["5 trăm triệu", "not a plain number"],
  ["25/12/2026", "not a plain number"],
  ["12345678901234567890", "too long"],
])("%s is not guessed at as a number", (text, problem) => {
  expect(parseNumber(text)).toEqual({ problem: expect.stringContaining(problem) });
});

test.each([
  "25/12/2026",
  "12/25/2026",
  "25.12.2026",
  "2026-12-25T09:00",
  "Huế, ngày 25 tháng 12 năm 2026",
  "NGAY ..25.. THANG ..12.. NAM 2026",
  "25 December 2026",
  "the 25th day of December, 2026",
  "Dec. 25, 2026 (or 1 January 2027)",
  "25-Dec-2026",
])("%s is Christmas", (text) => {
  expect(parseDate(text)).toEqual({ value: "2026-12-25" });
});

test.each([
  ["01/02/2026", "dateOrder"],
  ["30/02/2026", "not a real date"],
  ["29 February 2026", "not a real date"],
  ["25/12/26", "century"],
])("%s is not guessed at as a date", (text, problem) => {
  expect(parseDate(text)).toEqual({ problem: expect.stringContaining(problem) });
});

function find(text: string, rule: FieldRule, { form = [], conventions = {} } = {}) {
  const { fields, warnings } = findFields({ text, form, rules: { it: rule }, conventions });
  return { value: fields.it, warnings };
}

test.each<[string, FieldRule, unknown]>([
  ["HỌ VÀ TÊN : Đặng Hữu Phước", { label: "ho va ten" }, "Đặng Hữu Phước"],
  ["So tien vay: 5.000.000", { label: "Số tiền vay".normalize("NFD"), type: "number" }, 5_000_000],
  ["Họ và tên / Full name: Lan", { label: "Họ và tên" }, "Lan"],
  ["Họ và tên / Full name: Lan", { label: "Full name" }, "Lan"],
  ["Amount (USD): 12.50", { label: "Amount (USD)", type: "number" }, 12.5],
  ["Name: ......Lan.......", { label: "Name" }, "Lan"],
  ["Name\tLan\tCity\tHuế", { label: "Name" }, "Lan"],
  ["Name:\nLan", { label: "Name" }, "Lan"],
  ["Name:\nCity: Huế", { label: "Name" }, null],
  ["Nơi sinh: Huế. Số căn cước: 0001", { label: "Nơi sinh" }, "Huế"],
  ["Subtotal: 10\nThe total of 3 items\nTotal: 12", { label: "Total", type: "number" }, 12],
  ["It expires on 31 December 2026.", { label: ["Hết hạn", "expires on"], type: "date" }, "2026-12-31"],
  ["Ref HS-1, Số hồ sơ: HS-2025-004817 (mới)", { label: "Số hồ sơ", pattern: /HS-[\d-]+/ }, "HS-2025-004817"],
  ["rent of USD 1,275.50 a month", { pattern: /rent of (.+)/g, type: "number" }, 1275.5],
  ["Họ tên: Lê An   Giới tính: Nam", { label: "Họ tên" }, "Lê An"],
  ["Họ tên: Lê An....... giới tính: Nam", { label: "Họ tên" }, "Lê An"],
  ["Họ tên: ....... Giới tính: Nam", { label: "Họ tên" }, null],
  ["Số CCCD: 001099012345 Ngày cấp: 25/03/2021", { label: "Số CCCD" }, "001099012345"],
  ["Ngày sinh: ....... Ngày cấp: 25/03/2021", { label: "Ngày sinh", type: "date" }, null],
  ["Ngày sinh:\t\tNgày cấp: 25/03/2021", { label: "Ngày sinh", type: "date" }, null],
  ["Giờ: từ 10:30, xem https://a.vn", { label: "Giờ" }, "từ 10:30, xem https://a.vn"],
  ["Điều 12: Phạt", { label: "Điều 1" }, null],
  ["Họ tên\tKỳ hạn\tSố tiền\nLê An\t12\t5.000.000", { label: "Họ tên" }, "Lê An"],
  ["STT\tKỳ hạn\tSố tiền (VNĐ)\n1\t12\t500.000", { label: "Số tiền", type: "number" }, 500_000],
  ["Name\tLan\tCity\tHuế\nBorn\t1990\tPhone\t0901", { label: "City" }, "Huế"],
  ["Name\tLan\n2. Born\t1990", { label: "Name" }, "Lan"],
  ["Họ tên\nNgày sinh\t25/03/1990", { label: "Họ tên" }, null],
  ["Ngày sinh: 05/03/1990", { label: "Ngày sinh", type: "date" }, "1990-03-05"],
  ["Ký tại Huế, ngày 05/03/2026", { label: "Ký tại", type: "date" }, "2026-03-05"],
  ["Ref HS-12", { pattern: "HS-\\d+" }, "HS-12"],
  ["Total Amount: 12", { label: "Total", type: "number" }, 12],
  ["Số tiền: Bằng số: 5.000.000 Bằng chữ: Năm triệu", { label: "Số tiền", type: "number" }, 5_000_000],
  ["Số tiền:\n- Bằng số: 5.000.000", { label: "Số tiền", type: "number" }, 5_000_000],
  ["Số tiền: ....850.... triệu đồng Thời hạn: 12", { label: "Số tiền", type: "number" }, 850_000_000],
  ["Mục đích\tTrả bớt số tiền\nKỳ hạn\t12", { label: "Số tiền", type: "number" }, null],
  ["Nothing here", { label: "Total", type: "number" }, null],
])("in %j, %o finds %j", (text, rule, value) => {
  expect(find(text, rule)).toEqual({ value, warnings: [] });
});

test.each([
  ["Lê Văn An Giới tính: Nam", "Lê Văn An"],
  ["LÊ VĂN AN Số CCCD: 0123", "LÊ VĂN AN"],
  ["Lê An SĐT: 0901", "Lê An"],
  ["John Smith Date of Birth: 1990", "John Smith"],
  ["27 Lê Lợi, Huế Điện thoại / Phone: 0901", "27 Lê Lợi, Huế"],
])("the end of the value in %j is guessed, with a warning", (line, value) => {
  expect(find(`Bên A: ${line}`, { label: "Bên A" })).toEqual({ value, warnings: [expect.stringContaining("guess")] });
});

test.each([
  ["Name: John Smith Phone Number: 0901", { name: "John Smith", phone: "0901" }],
  ["Name\tPhone number\nJohn Smith\t0901", { name: "John Smith", phone: "0901" }],
  ["Name\t\tPhone number\t0901", { name: null, phone: "0901" }],
  ["Name Phone number\nJohn Smith 0901", { name: null, phone: null }],
])("in %j, one rule's label is no part of another's value", (text, fields) => {
  const rules = { name: { label: "Name" }, phone: { label: "Phone number" } };
  expect(findFields({ text, form: [], rules, conventions: {} })).toEqual({ fields, warnings: [] });
});

test("a label that is only the start of the document's gives its value, with a warning", () => {
  expect(find("Họ tên người vay: Lê An", { label: "Họ tên" })).toEqual({
    value: "Lê An",
    warnings: [expect.stringContaining("người vay")],
  });
});

test("form fields are found by name or caption, and before the printed text", () => {
  const form = [{ name: "sum_insured", value: "1.200.000.000", captions: ["Số tiền / Amount"] }];
  const valueBy = (label: string) => find("Số tiền / Amount\n2. Plan", { label, type: "number" }, { form }).value;
  expect(["Sum insured", "so tien", "amount"].map(valueBy)).toEqual([1.2e9, 1.2e9, 1.2e9]);
});

test("an ambiguous value is null with a warning, until the kit or the rule settles it", () => {
  const rule = { label: "Due", type: "date" } as const;
  const conventions = { dateOrder: "dmy", decimalMark: "," };
  expect(find("Due: 01/02/2026", rule)).toEqual({ value: null, warnings: [expect.stringMatching(/"it".*dateOrder/)] });
  expect(find("Due: 01/02/2026", rule, { conventions }).value).toBe("2026-02-01");
  expect(find("Due: 01/02/2026", { ...rule, dateOrder: "mdy" }, { conventions }).value).toBe("2026-01-02");
  expect(find("Due: 1.234", { ...rule, type: "number" }, { conventions }).value).toBe(1234);
});

test("a runaway pattern is stopped, and the other fields are still found", () => {
  const rules = { bad: { pattern: /(a+)+b/ }, good: { label: "Name" } };
  expect(findFields({ text: `${"a".repeat(60)}\nName: Lan`, form: [], rules, conventions: {} })).toEqual({
    fields: { bad: null, good: "Lan" },
    warnings: [expect.stringContaining("pattern was stopped")],
  });
});
