import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { guessLanguage, languageCode } from "../../../src/kits/meetings/transcripts/language.js";
import { readTranscript } from "../../../src/kits/meetings/transcripts/read.js";
import { tidy } from "../../../src/kits/meetings/transcripts/segment.js";
import { timestamp } from "../../../src/kits/meetings/transcripts/times.js";
import { toVtt } from "../../../src/kits/meetings/transcripts/write-vtt.js";

const read = (content) => readTranscript(Buffer.from(content)).segments;
const brief = (content) => read(content).map(({ start, speaker, text }) => [start, speaker, text]);
const GUID = "3f0c1c52-7d0e-4b0a-9a55-0e8b6f1d2c3a";

const LAN = [13.54, "Trần Lan", "Chào cả nhà."];
const MINH = [62, "Minh", "I will send it: by 10:30."];
const at = (start, [, ...rest]) => [start, ...rest];

describe("ready transcripts", () => {
  test.each([
    [
      "Teams",
      `\ufeffWEBVTT\r\n\r\n${GUID}/9-0\r\n0:0:13.540 --> 0:0:15.1\r\n<v Trần Lan>Chào\r\ncả nhà.</v>\r\n\r\n${GUID}/12-0\r\n0:1:2.0 --> 0:1:4.0\r\n<v Minh>I will send it: by 10:30.</v>`,
    ],
    [
      "Teams, with notes",
      `WEBVTT\n\nNOTE duration:"00:01:04"\n\n${GUID}\n00:13.540 --> 00:15.000 align:start\n<v.loud Trần Lan>Chào cả nhà.\n\nNOTE Confidence: 0.8\nmore\n\nsecond cue\n01:02.000 --> 01:04.000\n<v Minh>I will <i>send</i> it: by 10:30.\n`,
    ],
    [
      "Teams' Word export",
      "0:0:13.540 --> 0:0:15.100\nTrần Lan\nChào cả nhà.\n0:1:2.0 --> 0:1:4.0\nMinh\nI will send it: by 10:30.",
    ],
    [
      "Zoom",
      "WEBVTT\n\n1\n00:00:13.540 --> 00:00:15.000\nTrần Lan: Chào cả nhà.\n\n2\n00:01:02.000 --> 00:01:04.000\nMinh: I will send it: by 10:30.\n",
    ],
    [
      "SRT with no blank lines",
      "1\n00:00:13,540 --> 00:00:15,000\n<font color=red>Trần Lan: Chào cả nhà.</font>\n2\n00:01:02,000 --> 00:01:04,000\n{\\an8}- Minh: I will send it: by 10:30.",
    ],
    [
      "SRT with doubled line ends",
      "1\n\n00:00:13,540 --> 00:00:15,000\n\nTrần Lan: Chào cả nhà.\n\n\n\n2\n\n00:01:02,000 –> 00:01:04,000\n\nMinh: I will send it: by 10:30.\n\n",
    ],
    [
      "whisper.cpp",
      "[00:00:13.540 --> 00:00:15.000]  Trần Lan: Chào cả nhà.\n[00:01:02.000 --> 00:01:04.000]  Minh: I will send it: by 10:30.",
    ],
    [
      "a terminal's colours",
      "[00:13.54] Trần Lan: \x1b[38;5;71mChào\x1b[0m cả nhà.\n[1:02] Minh: I will send it: by 10:30.",
    ],
    ["times in brackets", "[00:13.54] Trần Lan: Chào cả nhà.\r[1:02] **Minh:** I will send it: by 10:30."],
    ["times after names", "Trần Lan (0:13.54): Chào cả nhà.\nMinh [01:02]:\nI will send it: by 10:30."],
    ["names over paragraphs", "Trần Lan   0:13.54\nChào cả nhà.\n\nMinh   1:02\n\nI will send it: by 10:30."],
    ["Zoom's chat", "00:00:13.54\tTrần Lan:\tChào cả nhà.\n00:01:02\tMinh:\tI will send it: by 10:30."],
    ["Meet", "00:00:13.54\n\nTrần Lan: Chào cả nhà.\n00:01:02\n\nMinh: I will send it: by 10:30.".normalize("NFD")],
  ])("%s", (_, content) => expect(brief(content)).toEqual([LAN, MINH]));

  test("Zoom's saved captions count from the first one, across midnight too", () => {
    const content = "[Trần Lan] 23:59:30\nChào cả nhà.\n\n[Minh] 00:00:32\nI will send it: by 10:30.\n";
    expect(brief(content)).toEqual([at(0, LAN), MINH]);
  });

  test("a label holds for its paragraph, and a heading or a clause is no speaker", () => {
    const lines = [
      "Date: 9 March",
      "",
      "anh Minh: one",
      "two",
      "",
      "Ghi chú: three",
      "The plan is this: four",
      "See https://example.com/a",
      "10:30 suits me",
    ];
    expect(read(lines.join("\n")).map(({ speaker, text }) => [speaker, text])).toEqual([
      [null, "Date: 9 March"],
      ["anh Minh", "one"],
      ["anh Minh", "two"],
      ...lines.slice(5).map((line) => [null, line]),
    ]);
  });

  test("display names need not look like names", () => {
    const speakers = ["minh.nguyen", "Smith, John (Guest)", "lan's iPhone", "SPEAKER_01", "Hà | Sales"];
    expect(read(speakers.map((name) => `${name}: Yes.`).join("\n")).map(({ speaker }) => speaker)).toEqual(speakers);
  });

  test("two voices in a cue are two segments, and what only looks like markup stays", () => {
    expect(
      brief(
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A &amp; B>x < 5, <lan@example.com></v>\n<v C>42\n\n00:03.000 --> 00:04.000\n7",
      ),
    ).toEqual([
      [1, "A & B", "x < 5, <lan@example.com>"],
      [1, "C", "42"],
      [3, null, "7"],
    ]);
  });

  test.each([
    ["UTF-16", Buffer.from("\ufeffLan: Được rồi.", "utf16le"), "Được rồi.", 0],
    ["UTF-16 with no mark", Buffer.from("Lan: Được rồi.", "utf16le"), "Được rồi.", 0],
    ["big-endian UTF-16", Buffer.from("\ufeffLan: Được rồi.", "utf16le").swap16(), "Được rồi.", 0],
    ["Windows-1258", Buffer.from("Lan: \xd0\xfd\xf5\xf2c r\xf4\xcci.", "latin1"), "Được rồi.", 1],
    ["Windows-1252", Buffer.from("Lan: I\x92ll call the caf\xe9.", "latin1"), "I’ll call the café.", 1],
  ])("%s is decoded", (_, bytes, text, warningCount) => {
    const { segments, warnings } = readTranscript(bytes);
    expect(segments).toMatchObject([{ speaker: "Lan", text }]);
    expect(warnings).toHaveLength(warningCount);
  });

  test("a transcript without times gets estimated ones in VTT, and says so", () => {
    const vtt = toVtt(read("Lan: Hello.\nMinh: Hi."));
    expect(vtt).toContain("are estimates");
    expect(brief(vtt)).toEqual([
      [0, "Lan", "Hello."],
      [1, "Minh", "Hi."],
    ]);
  });

  test("languages", () => {
    expect(["vi", "vi-VN", "vie", "Vietnamese", "Tiếng Việt", "EN_us", "xx", ""].map(languageCode)).toEqual([
      ...Array(5).fill("vi"),
      "en",
      null,
      null,
    ]);
    const texts = [
      "Chị sẽ gửi report cho team",
      "Chi se gui bao cao truoc thu sau nhe",
      "Hạnh will send the report",
      "Je vais envoyer le rapport à René",
    ];
    expect(texts.map(guessLanguage)).toEqual(["vi", "vi", "en", null]);
  });
});

test("a label covers a wrapped line, and not a new sentence that has none", () => {
  const text = "Ann: Somebody has to call\nACME today.\nand soon.\nI'll do it.\nBob: Thanks.";
  expect(read(text).map(({ speaker }) => speaker)).toEqual(["Ann", "Ann", "Ann", null, "Bob"]);
});

describe("properties", () => {
  const pieces = [
    "-->",
    "<v X>",
    "</v>",
    "&amp;",
    "{\\an8}",
    "NOTE",
    "WEBVTT",
    "12",
    "00:01.000",
    ":",
    " ",
    "\n",
    "họp",
    "Lan",
  ];
  const tricky = fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "grapheme", maxLength: 4 })), { maxLength: 40 })
    .map((parts) => parts.join(""));
  const words = tricky.map(tidy).filter(Boolean);
  const cue = (text, speaker) =>
    fc
      .record({ from: fc.nat(400_000_000), length: fc.nat(60_000), speaker, text })
      .map(({ from, length, ...rest }) => ({ start: from / 1000, end: (from + length) / 1000, ...rest }));

  test("what is written as VTT reads back the same", () => {
    fc.assert(
      fc.property(
        fc.array(cue(words, words), { minLength: 1 }),
        (segments) => void expect(read(toVtt(segments))).toEqual(segments),
      ),
    );
  });

  test("SRT reads the same in any encoding, with any line ends and spacing", () => {
    const said = cue(fc.lorem({ mode: "sentences" }), fc.constantFrom("Trần Thị Lan", "anh Minh", "O'Neil", null));
    const saving = [
      fc.constantFrom("\n", "\r\n", "\r", " \r\r\n"),
      fc.nat(3),
      fc.constantFrom("utf8", "utf16le"),
      fc.constantFrom("NFC", "NFD"),
    ];
    const property = fc.property(
      fc.array(said, { minLength: 1 }),
      ...saving,
      (segments, lineEnd, gap, encoding, form) => {
        const lines = segments.flatMap(({ start, end, speaker, text }, index) => [
          index + 1,
          `${timestamp(start)} --> ${timestamp(end)}`.replaceAll(".", ","),
          speaker ? `${speaker}: ${text}` : text,
          ...Array(gap).fill(""),
        ]);
        expect(read(Buffer.from(`\ufeff${lines.join(lineEnd)}`.normalize(form), encoding))).toEqual(segments);
      },
    );
    fc.assert(property);
  });

  test("any bytes give sound segments", () => {
    const isSound = ({ start, end, text }) =>
      text !== "" && text === tidy(text) && start >= 0 && (end === null || end >= start);
    fc.assert(
      fc.property(
        fc.oneof(tricky, fc.uint8Array()),
        (content) => void expect(read(content).filter((segment) => !isSound(segment))).toEqual([]),
      ),
    );
  });
});
