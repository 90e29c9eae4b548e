import { ArrowUpRight, CalendarDays, CircleHelp, User } from "lucide-react";
import type { ItemStatus, MeetingItem, MeetingRecord } from "millrace/meetings";
import { useMe } from "../../api/me";
import { day, offset } from "../../language/format";
import { phrases } from "../../language/language";
import { Link } from "../../routing/link";
import { at } from "../../routing/location";
import { Badge, type Tone } from "../../ui/badge";
import { Notice } from "../../ui/layout";
import { AnswerForm } from "./answer-form";

const TONES: Record<ItemStatus, Tone> = {
  pending: "plain",
  assigned: "live",
  unclear: "warn",
  dropped: "plain",
  done: "good",
};

const t = phrases({
  pending: ["Card to come", "Chờ tạo thẻ"],
  assigned: ["Assigned", "Đã giao"],
  unclear: ["Unclear", "Cần làm rõ"],
  dropped: ["Dropped", "Đã loại"],
  done: ["Done", "Hoàn thành"],
  card: ["Open card", "Mở thẻ"],
});

const doubts = phrases({
  "quote-not-found": () => [
    "The transcript does not have this quote.",
    "Không tìm thấy câu trích này trong bản chép lời.",
  ],
  "no-owner": () => ["Nobody was named for it.", "Chưa ai được giao việc này."],
  "unknown-owner": ({ said }: MeetingItem) => [
    `“${said.owner}” is not in the roster.`,
    `“${said.owner}” không có trong danh sách thành viên.`,
  ],
  "ambiguous-owner": ({ said, candidates }: MeetingItem) => [
    `“${said.owner}” could be ${candidates.join(" or ")}.`,
    `“${said.owner}” có thể là ${candidates.join(" hoặc ")}.`,
  ],
});

/** One task, with the words that gave it. An unclear one says why, and takes an answer. */
export function Item({ meeting, item }: { meeting: MeetingRecord; item: MeetingItem }) {
  const { isAdmin } = useMe();
  // The address is a tracker's word, and only a web page may be linked to.
  const card = item.cardUrl !== null && /^https?:\/\//i.test(item.cardUrl) && item.cardUrl;
  return (
    <li>
      <div>
        <p className="row between">
          <span className="name">{item.title}</span>
          <Badge tone={TONES[item.status]}>{t[item.status]}</Badge>
        </p>
        <blockquote>
          {item.quote}{" "}
          {item.at !== null && <Link to={at`meetings/${meeting.id}?at=${item.at}`}>{offset(item.at)}</Link>}
        </blockquote>
        <p className="row tight">
          {item.owner && <Badge icon={User}>{item.owner}</Badge>}
          {item.due && <Badge icon={CalendarDays}>{day(item.due)}</Badge>}
          {card && (
            <a href={card} target="_blank" rel="noreferrer" className="small">
              {t.card} <ArrowUpRight />
            </a>
          )}
        </p>
        {item.doubt && (
          <Notice tone="warn" icon={CircleHelp}>
            {doubts[item.doubt](item)}
          </Notice>
        )}
        {item.status === "unclear" && isAdmin && <AnswerForm meeting={meeting} item={item} />}
      </div>
    </li>
  );
}
