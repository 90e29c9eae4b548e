import { Undo2 } from "lucide-react";
import type { Schedule } from "millrace";
import { send } from "../../api/http";
import { useMe } from "../../api/me";
import { PACE, useResource } from "../../api/resource";
import { titles } from "../../language/common";
import { phrases } from "../../language/language";
import { at, navigate } from "../../routing/location";
import { Action } from "../../ui/action";
import { DeleteAction } from "../../ui/delete-action";
import { DetailPage } from "../../ui/detail";
import { Page } from "../../ui/layout";
import { draftOf, newDraft } from "./draft";
import { Editor } from "./editor";

const t = phrases({
  config: [
    "Declared in the config. A change here overrides it.",
    "Khai báo trong cấu hình. Thay đổi ở đây sẽ được ưu tiên.",
  ],
  edited: ["Declared in the config, and changed since.", "Khai báo trong cấu hình và đã được chỉnh sửa."],
  api: ["Made here, or through the API.", "Được tạo tại đây hoặc qua API."],
  reset: ["Reset to the config", "Khôi phục theo cấu hình"],
  askReset: ["The changes that were made since are lost.", "Các chỉnh sửa đã thực hiện sẽ bị mất."],
  askDelete: [
    "It starts no more runs. Those that it started stay.",
    "Lịch sẽ ngừng hẳn. Các lượt chạy đã tạo vẫn được giữ lại.",
  ],
});

/** The editor, for a schedule that is yet to be. */
export function NewSchedule({ title }: { title: string }) {
  const [pipeline = ""] = useMe().pipelines;
  return (
    <Page title={title} back={{ to: "schedules", label: titles.schedules }}>
      <Editor saved={newDraft(pipeline)} isNew />
    </Page>
  );
}

/** The editor, for one that exists. */
export function SchedulePage({ id: name }: { id: string }) {
  const { isAdmin } = useMe();
  const path = at`v1/schedules/${name}`;
  const schedule = useResource<Schedule>(path, PACE.calm);
  const reset = () => send("POST", `${path}/reset`).then(() => navigate("schedules"));
  const head = ({ source }: Schedule) => ({
    lead: t[source],
    actions: isAdmin && (
      <>
        {source === "edited" && <Action label={t.reset} icon={Undo2} confirm={t.askReset} act={reset} />}
        <DeleteAction path={path} list="schedules" confirm={t.askDelete} />
      </>
    ),
  });
  return (
    <DetailPage list="schedules" id={name} resource={schedule} head={head}>
      {(saved) => <Editor saved={draftOf(saved)} />}
    </DetailPage>
  );
}
