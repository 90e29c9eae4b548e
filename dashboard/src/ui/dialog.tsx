import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { common } from "../language/common";

/** A modal dialog. The browser holds the focus in it, closes it on Escape, and gives the focus back. */
export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);

  return (
    <dialog ref={element} aria-labelledby={titleId} onCancel={onClose}>
      <div className="stack">
        <header className="row between">
          <h2 id={titleId}>{title}</h2>
          <button type="button" className="button icon" aria-label={common.close} onClick={onClose}>
            <X />
          </button>
        </header>
        {children}
      </div>
    </dialog>
  );
}
