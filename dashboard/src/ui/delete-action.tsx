import { Trash2 } from "lucide-react";
import { send } from "../api/http";
import { useMe } from "../api/me";
import { common } from "../language/common";
import { navigate } from "../routing/location";
import { Action } from "./action";

/** Deletes what is at a path of the API, after asking, and goes back to its list. Only an admin is offered it. */
export function DeleteAction({ path, list, confirm }: { path: string; list: string; confirm: string }) {
  if (!useMe().isAdmin) return null;
  const act = () => send("DELETE", path).then(() => navigate(list));
  return <Action label={common.delete} icon={Trash2} look="danger" confirm={confirm} done={common.deleted} act={act} />;
}
