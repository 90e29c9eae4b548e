import type { Message } from "../../../index.js";
import type { MeetingFacts, MeetingItem, Minutes } from "../result.js";
import { headingOf, itemLine, questionOf, quoteOf } from "./item-text.js";
import { phrasesFor } from "./phrases.js";

const MOST_REMINDERS = 50;

/** An item with the meeting that it is from. */
export interface Reminder {
  meeting: MeetingFacts & { id: string };
  item: MeetingItem;
}

/** What the team is told after a meeting. */
export function summaryMessage(minutes: Minutes): Message & { title: string } {
  const { id, summary, decisions, items, warnings } = minutes;
  const phrases = phrasesFor(minutes.language);
  const unclear = items.filter(({ status }) => status === "unclear");
  const tasks = items
    .filter(({ status }) => status !== "unclear")
    .map((item) => entry(`${item.number}. ${itemLine(item, phrases)}`, item.cardUrl));
  const questions = unclear.map((item) =>
    entry(`${item.number}. ${itemLine(item, phrases)}`, quoteOf(item), questionOf(item, phrases)),
  );
  const sections = [
    summary,
    section(phrases.decisions, decisions.map(bullet)),
    items.length === 0 ? phrases.noTasks : section(phrases.tasks, tasks),
    section(phrases.questions, questions),
    unclear[0] && `${phrases.howToAnswer}: ${answerCommand(id, unclear[0])}`,
    section(phrases.notes, warnings.map(bullet)),
  ];
  return { title: headingOf(minutes), text: joined(sections), type: "meeting.summarized", data: minutes };
}

/** What the team is reminded of, in the language of the latest meeting among them. */
export function followUpMessage(overdue: readonly Reminder[], unanswered: readonly Reminder[]): Message {
  const latest = [...overdue, ...unanswered].sort((a, b) => a.meeting.date.localeCompare(b.meeting.date)).at(-1);
  const phrases = phrasesFor(latest?.meeting.language ?? null);
  const listed = (reminders: readonly Reminder[], details: (reminder: Reminder) => (string | null)[]) => [
    ...reminders
      .slice(-MOST_REMINDERS)
      .map((each) => entry(bullet(itemLine(each.item, phrases)), headingOf(each.meeting), ...details(each))),
    ...(reminders.length > MOST_REMINDERS ? [phrases.more(reminders.length - MOST_REMINDERS)] : []),
  ];
  const cards = listed(overdue, ({ item }) => [item.cardUrl]);
  const questions = listed(unanswered, ({ meeting, item }) => [
    questionOf(item, phrases),
    answerCommand(meeting.id, item),
  ]);
  const plain = ({ meeting, item }: Reminder) => ({ meetingId: meeting.id, ...item });
  return {
    title: phrases.followUp,
    text: joined([section(phrases.overdue, cards), section(phrases.questions, questions)]),
    type: "meeting.follow-up",
    data: { overdue: overdue.map(plain), unanswered: unanswered.map(plain) },
  };
}

const answerCommand = (id: string, { number }: MeetingItem) => `millrace meetings answer ${id} ${number} --owner NAME`;
const bullet = (text: string) => `• ${text}`;
const entry = (...lines: (string | null)[]) => lines.filter(Boolean).join("\n   ");
const section = (heading: string, lines: readonly string[]) => lines.length > 0 && [`${heading}:`, ...lines].join("\n");
const joined = (sections: readonly unknown[]) => sections.filter(Boolean).join("\n\n");
