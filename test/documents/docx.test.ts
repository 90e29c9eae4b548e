import { expect, test } from "vitest";
import { survey } from "../../src/kits/documents/read/survey.js";
import { docxParts, docxWithPictures, paragraph, run, sourceOf, zip } from "./files.js";

const read = (body: string, related = {}) => survey({ source: sourceOf(zip(docxParts(body, related))), firstPage: 1 });
const textOf = async (body: string, related = {}) => (await read(body, related)).pages[0].text;

test("headers, notes and footers surround the body", async () => {
  const related = { footer: paragraph("Foot"), footnotes: paragraph("Note"), header: paragraph("Head") };
  expect(await textOf(paragraph("Body"), related)).toBe("Head\n\nBody\n\nNote\n\nFoot");
});

test("a name split over runs is whole and composed, and tab stops are not tabs", async () => {
  const stops = '<w:pPr><w:tabs><w:tab w:pos="720"/></w:tabs></w:pPr>';
  const body = `${paragraph("To")}<w:p>${stops}${run("Đa")}${run("\u0323\u0306ng")}<w:r><w:tab/></w:r>${run("A &amp; B")}</w:p>`;
  expect(await textOf(body)).toBe("To\nĐặng\tA & B");
});

test("a table gives a line for each row", async () => {
  const row = (...cells: string[]) => `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr>`;
  expect(await textOf(`<w:tbl>${row("Amount", "500")}${row("Term", "12")}</w:tbl>`)).toBe("Amount\t500\nTerm\t12");
});

test("tracked changes are read as accepted, and field codes are left out", async () => {
  const changes = `<w:del><w:r><w:delText>400</w:delText></w:r></w:del><w:ins>${run("500")}</w:ins>`;
  const moved = `<w:moveFrom>${run(" gone")}</w:moveFrom><w:r><w:instrText>PAGE</w:instrText></w:r>`;
  expect(await textOf(`<w:p>${run("Rent ")}${changes}${moved}</w:p>`)).toBe("Rent 500");
});

test("a text box is read once, after its paragraph", async () => {
  const box = `<w:txbxContent>${paragraph("Boxed")}</w:txbxContent>`;
  const both = `<mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent>`;
  expect(await textOf(`<w:p>${run("One ")}<w:r>${both}</w:r>${run("sentence")}</w:p>`)).toBe("One sentence\nBoxed");
});

test("named content controls are form values", async () => {
  const properties = '<w:sdtPr><w:alias w:val="Borrower"/><w:tag w:val="name"/></w:sdtPr>';
  const { pages } = await read(`<w:p><w:sdt>${properties}<w:sdtContent>${run("Lan")}</w:sdtContent></w:sdt></w:p>`);
  expect(pages[0]).toMatchObject({ text: "Lan", form: [{ name: "name", value: "Lan", captions: ["Borrower"] }] });
});

test("large pictures are pages for OCR, a logo is not, and a metafile gives a warning", async () => {
  const bytes = Buffer.from("picture");
  const file = docxWithPictures("", ["logo.png", bytes, 3], ["card.jpeg", bytes, 8], ["chart.emf", bytes, 15]);
  expect(await survey({ source: sourceOf(file), firstPage: 1 })).toMatchObject({
    pages: [{ number: 1, ocr: "whole", picture: "word/media/card.jpeg" }],
    warnings: [expect.stringContaining("EMF")],
  });
});
