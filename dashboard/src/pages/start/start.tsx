import { Eye, Play, Workflow } from "lucide-react";
import type { Page as List, Run } from "millrace";
import { type SyntheticEvent, useState } from "react";
import { send } from "../../api/http";
import { type PipelineInfo, useMe } from "../../api/me";
import { PACE, useResource } from "../../api/resource";
import { common, titles } from "../../language/common";
import { counted, number } from "../../language/format";
import { phrases } from "../../language/language";
import { at, navigate, useQuery } from "../../routing/location";
import { useChange } from "../../ui/action";
import { Select } from "../../ui/controls";
import { JsonField } from "../../ui/json";
import { Card, FormError, Page } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { toast } from "../../ui/toasts";
import { DropZone } from "./drop-zone";
import { exampleOf } from "./example";
import { UploadRow, useUploads } from "./uploads";

const t = phrases({
  input: ["Input, as JSON", "Đầu vào (JSON)"],
  fields: (names: string[]) => [`Fields: ${names.join(", ")}.`, `Các trường: ${names.join(", ")}.`],
  optional: ["Optional. Every run gets the same.", "Không bắt buộc. Áp dụng chung cho mọi lượt chạy."],
  start: (count: number) =>
    count > 1 ? [`Start ${number(count)} runs`, `Chạy ${number(count)} tệp`] : ["Start", "Bắt đầu chạy"],
  started: (count: number) => [`Started ${counted(count, "run")}.`, `Đã tạo ${number(count)} lượt chạy.`],
  needsFile: ["This pipeline needs a file. Choose one first.", "Quy trình này cần có tệp. Hãy chọn tệp trước."],
  readOnly: ["This key cannot start runs", "Khóa API này không có quyền tạo lượt chạy"],
  noPipeline: ["This server has no pipeline", "Máy chủ chưa có quy trình nào"],
});

/** Starts runs from files, from typed JSON, or from both. */
export function Start() {
  const { isAdmin } = useMe();
  const [query] = useQuery();
  const pipelines = useResource<List<PipelineInfo>>("v1/pipelines", PACE.once);
  return (
    <Page title={titles.start}>
      <Loaded resource={pipelines}>
        {({ items }) => {
          const chosen = items.find(({ name }) => name === query.pipeline) ?? items[0];
          if (!isAdmin) return <Empty icon={Eye} tone="plain" title={t.readOnly} />;
          return chosen ? <Form pipelines={items} pipeline={chosen} /> : <Empty icon={Workflow} title={t.noPipeline} />;
        }}
      </Loaded>
    </Page>
  );
}

function Form({ pipelines, pipeline }: { pipelines: PipelineInfo[]; pipeline: PipelineInfo }) {
  const [, setQuery] = useQuery();
  const files = useUploads();
  const [typed, setTyped] = useState<Map<string, string>>(new Map());
  const change = useChange();
  const input = typed.get(pipeline.name) ?? exampleOf(pipeline.input);
  const fields = Object.keys(pipeline.input?.properties ?? {});

  async function start() {
    const path = at`v1/pipelines/${pipeline.name}/runs`;
    const hasFiles = files.pending.length > 0;
    if (pipeline.needsFile && !hasFiles) throw new Error(t.needsFile);
    const outcomes = hasFiles
      ? await files.send(path, input.trim())
      : [await send<Run>("POST", path, input.trim() || "{}")];
    const runs = outcomes.filter((run) => run !== undefined);
    // A long upload may end after the user has gone on to another view.
    const isStillHere = /\/start\/?$/.test(location.pathname);
    if (runs[0] && files.uploads.length <= 1 && isStillHere) navigate(at`runs/${runs[0].id}`);
    else if (runs.length > 0) toast(t.started(runs.length));
  }

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    void change.run(start);
  }

  return (
    <form className="narrow" onSubmit={submit}>
      <Card>
        <Select
          label={common.pipeline}
          value={pipeline.name}
          options={pipelines.map(({ name }) => [name, name])}
          onChange={(name) => setQuery({ pipeline: name }, { replace: true })}
        />
        <ol className="outline">
          {pipeline.steps.map(({ name }) => (
            <li key={name}>{name}</li>
          ))}
        </ol>
        <DropZone isNeeded={pipeline.needsFile} onFiles={files.add} />
        {files.uploads.length > 0 && (
          <ul>
            {files.uploads.map((each) => (
              <UploadRow
                key={each.key}
                upload={each}
                onRemove={change.isBusy ? undefined : () => files.remove(each.key)}
              />
            ))}
          </ul>
        )}
        <JsonField
          label={t.input}
          hint={fields.length > 0 ? t.fields(fields) : t.optional}
          value={input}
          onChange={(text) => setTyped(new Map(typed).set(pipeline.name, text))}
        />
        <FormError error={change.error} />
        <div className="row end">
          <button type="submit" className="button primary" aria-busy={change.isBusy}>
            <Play />
            {t.start(files.pending.length)}
          </button>
        </div>
      </Card>
    </form>
  );
}
