import { CloudOff, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import type { Resource } from "../api/resource";
import { common } from "../language/common";
import { phrases } from "../language/language";
import type { Tone } from "./badge";
import { Notice } from "./layout";

const t = phrases({
  loading: ["Loading…", "Đang tải…"],
  failed: ["This could not be loaded", "Không tải được dữ liệu"],
  missing: ["Not found", "Không tìm thấy"],
  stale: ["This may be out of date.", "Dữ liệu có thể đã cũ."],
});

/** Says why there is nothing here, and what to do next. */
export function Empty(props: { icon: LucideIcon; title: string; text?: string; tone?: Tone; children?: ReactNode }) {
  return (
    <div className="empty" data-tone={props.tone ?? "live"}>
      <span className="emblem">
        <props.icon />
      </span>
      <h2>{props.title}</h2>
      {props.text && <p>{props.text}</p>}
      {props.children}
    </div>
  );
}

/** A list that its filter has emptied. */
export function NoMatch() {
  return <Empty icon={SearchX} tone="plain" title={common.noMatch} text={common.widen} />;
}

/** Shows a resource once it is here. Until then it shows that it is coming, or why it is not. */
export function Loaded<Data>({ resource, children }: { resource: Resource<Data>; children(data: Data): ReactNode }) {
  const { data, error, reload } = resource;
  if (error?.status === 404) return <Empty icon={SearchX} tone="plain" title={t.missing} text={error.message} />;
  if (data !== undefined) {
    return (
      <>
        {error && (
          <Notice tone="warn" icon={CloudOff} title={t.stale}>
            {error.message}
          </Notice>
        )}
        {children(data)}
      </>
    );
  }
  if (error) {
    return (
      <Empty icon={CloudOff} tone="bad" title={t.failed} text={error.message}>
        <button type="button" className="button" onClick={reload}>
          {common.retry}
        </button>
      </Empty>
    );
  }
  return (
    <div className="skeleton" role="status" aria-label={t.loading}>
      <i />
      <i />
      <i />
    </div>
  );
}
