import { CircleAlert, CircleCheck, X } from "lucide-react";
import { common } from "../language/common";
import { Store, useStore } from "../store";

const SHOWN_MS = 5000;

const latest = new Store<{ text: string; tone: "good" | "bad" } | undefined>(undefined);

/** Tells how an action went. Good news leaves by itself; bad news stays until it is closed. */
export function toast(text: string, tone: "good" | "bad" = "good"): void {
  const shown = { text, tone };
  latest.set(shown);
  if (tone === "good") setTimeout(() => latest.get() === shown && latest.set(undefined), SHOWN_MS);
}

/** Where toasts appear, and are read out. */
export function Toasts() {
  const shown = useStore(latest);
  return (
    <div className="toasts" role="status">
      {shown && (
        <div className="toast" data-tone={shown.tone}>
          {shown.tone === "good" ? <CircleCheck /> : <CircleAlert />}
          <p>{shown.text}</p>
          <button type="button" className="button icon" aria-label={common.close} onClick={() => latest.set(undefined)}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
