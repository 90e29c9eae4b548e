import type { Doubt, ItemStatus } from "../result.js";

/** The fixed words of minutes, cards and messages. */
export interface Phrases {
  summary: string;
  decisions: string;
  tasks: string;
  noTasks: string;
  questions: string;
  notes: string;
  owner: string;
  due: string;
  meeting: string;
  howToAnswer: string;
  followUp: string;
  overdue: string;
  more(count: number): string;
  statuses: Partial<Record<ItemStatus, string>>;
  doubts: Record<Doubt, (said: string, candidates: readonly string[]) => string>;
}

const ENGLISH: Phrases = {
  summary: "Summary",
  decisions: "Decisions",
  tasks: "Tasks",
  noTasks: "No tasks were found.",
  questions: "Needs an answer",
  notes: "Notes",
  owner: "Owner",
  due: "Due",
  meeting: "Meeting",
  howToAnswer: "To answer",
  followUp: "Follow-up on meetings",
  overdue: "Overdue",
  more: (count) => `and ${count} more`,
  statuses: { done: "done", dropped: "dropped" },
  doubts: {
    "quote-not-found": () => "Its quote is not in the transcript. Is this a real task?",
    "no-owner": () => "Who will do this?",
    "unknown-owner": (said) => `Who will do this? “${said}” is not in the roster.`,
    "ambiguous-owner": (said, candidates) => `Is “${said}” ${candidates.join(" or ")}?`,
  },
};

const VIETNAMESE: Phrases = {
  summary: "Tóm tắt",
  decisions: "Quyết định",
  tasks: "Công việc",
  noTasks: "Không tìm thấy công việc nào.",
  questions: "Cần xác nhận",
  notes: "Lưu ý",
  owner: "Phụ trách",
  due: "Hạn",
  meeting: "Cuộc họp",
  howToAnswer: "Để trả lời",
  followUp: "Nhắc việc sau cuộc họp",
  overdue: "Quá hạn",
  more: (count) => `và ${count} việc khác`,
  statuses: { done: "đã xong", dropped: "đã bỏ" },
  doubts: {
    "quote-not-found": () => "Không tìm thấy câu trích trong bản ghi. Việc này có thật không?",
    "no-owner": () => "Ai sẽ làm việc này?",
    "unknown-owner": (said) => `Ai sẽ làm việc này? “${said}” không có trong danh sách.`,
    "ambiguous-owner": (said, candidates) => `“${said}” là ${candidates.join(" hay ")}?`,
  },
};

/** Vietnamese for a meeting in Vietnamese, and otherwise English. */
export function phrasesFor(language: string | null): Phrases {
  return language === "vi" ? VIETNAMESE : ENGLISH;
}
