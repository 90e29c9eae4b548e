import type { ComponentProps, MouseEvent } from "react";
import { navigate } from "./location";

/** A link to a view, by its path from the root. With a modifier key it acts as any link does. */
export function Link({ to, ...props }: { to: string } & ComponentProps<"a">) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(`./${to}`);
  }
  return <a {...props} href={`./${to}`} onClick={follow} />;
}
