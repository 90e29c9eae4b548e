import type { SaxesTagNS } from "saxes";
import { cleanText } from "../../text/clean.js";
import { enforce, type Limits } from "../limits.js";
import type { FormEntry } from "../source.js";
import { attribute, type XmlHandler } from "./archive.js";
import { Pictures } from "./pictures.js";

/**
 * Not part of the text as it stands: tracked deletions, the second copy of a text box that is kept for older
 * versions of Word, paragraph properties (whose tab stops are also called `tab`) and phonetic guides.
 */
const SKIPPED = new Set(["del", "moveFrom", "Fallback", "pPr", "rt"]);

const CHARACTERS = new Map(Object.entries({ tab: "\t", ptab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" }));

/** Elements that gather their own text before handing it to their parent. */
const CONTAINERS = new Set(["p", "tc", "tr", "sdt", "txbxContent"]);

interface Container {
  text: string;
  /** Text boxes anchored in a paragraph, which follow it so as not to split its sentence. */
  boxes: string;
  control?: { tag?: string; title?: string; isPlaceholder?: boolean };
}

/** Collects the text of one WordprocessingML part: the body, a header, a footer or the notes. */
export class Story implements XmlHandler {
  /** The values of named content controls. */
  readonly form: FormEntry[] = [];
  readonly pictures = new Pictures();
  /** Whether the part includes content in another format, which Word converts only on opening. */
  hasForeignContent = false;
  readonly #limits: Limits;
  readonly #parents: Container[] = [];
  #current: Container = { text: "", boxes: "" };
  #skipDepth = 0;
  #isInText = false;
  #characters = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Everything read so far: a line for each paragraph or table row, with tabs between cells. */
  get content(): string {
    return cleanText(this.#current.text + this.#current.boxes);
  }

  open(tag: SaxesTagNS): void {
    const name = tag.local;
    const { control } = this.#current;
    if (this.#skipDepth === 0) this.pictures.open(tag);
    if (this.#skipDepth > 0 || SKIPPED.has(name)) this.#skipDepth++;
    else if (name === "t") this.#isInText = true;
    else if (name === "altChunk") this.hasForeignContent = true;
    else if (CONTAINERS.has(name)) {
      this.#parents.push(this.#current);
      this.#current = { text: "", boxes: "", control: name === "sdt" ? {} : undefined };
    } else if (control && name === "tag") control.tag = attribute(tag, "val");
    else if (control && name === "alias") control.title = attribute(tag, "val");
    else if (control && name === "showingPlcHdr") control.isPlaceholder = true;
    else this.#current.text += CHARACTERS.get(name) ?? "";
  }

  text(text: string): void {
    if (!this.#isInText) return;
    this.#current.text += text;
    this.#characters += text.length;
    enforce(this.#limits, "characters", this.#characters);
  }

  close({ local: name }: SaxesTagNS): void {
    if (this.#skipDepth > 0) this.#skipDepth--;
    else if (name === "t") this.#isInText = false;
    else if (CONTAINERS.has(name)) this.#handUp(name);
  }

  #handUp(name: string): void {
    const { text, boxes, control } = this.#current;
    const parent = this.#parents.pop() ?? this.#current;
    this.#current = parent;
    if (name === "p" || name === "tr") parent.text += `${text}\n${boxes}`;
    else if (name === "tc") parent.text += `${text.trim()}\t`;
    else if (name === "txbxContent") parent.boxes += text;
    else {
      parent.text += text;
      parent.boxes += boxes;
    }

    const controlName = control?.tag || control?.title;
    if (!control || !controlName) return;
    const value = control.isPlaceholder ? "" : cleanText(text);
    this.form.push({ name: controlName, value, captions: control.title ? [control.title] : [] });
  }
}
