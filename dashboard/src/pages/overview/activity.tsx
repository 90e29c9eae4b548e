import type { Series } from "millrace";
import type { Resource } from "../../api/resource";
import { statuses } from "../../language/common";
import { compact } from "../../language/format";
import { phrases } from "../../language/language";
import { Chart, type Trace } from "../../ui/chart";
import { Card } from "../../ui/layout";
import { Loaded } from "../../ui/states";

const t = phrases({
  title: ["Activity", "Hoạt động"],
  started: ["Started", "Bắt đầu"],
  hour: ["Runs per minute, over the last hour", "Số lượt chạy mỗi phút, trong 1 giờ qua"],
  day: ["Runs per 15 minutes, over the last day", "Số lượt chạy mỗi 15 phút, trong 24 giờ qua"],
});

/** The runs of all the series' pipelines together. */
export function runTraces({ times, pipelines }: Series): Trace[] {
  const total = (name: "started" | "succeeded" | "failed") =>
    times.map((_, index) => pipelines.reduce((sum, pipeline) => sum + (pipeline[name][index] ?? 0), 0));
  return [
    { name: statuses.succeeded, tone: "live", shape: "bar", values: total("succeeded") },
    { name: statuses.failed, tone: "bad", shape: "bar", values: total("failed") },
    { name: t.started, tone: "plain", shape: "line", values: total("started") },
  ];
}

/** Runs through the last hour or day. */
export function Activity({ series }: { series: Resource<Series> }) {
  return (
    <Card title={t.title} aside={series.data && <span className="muted small">{t[series.data.window]}</span>}>
      <Loaded resource={series}>
        {(data) => <Chart label={t[data.window]} times={data.times} traces={runTraces(data)} format={compact} />}
      </Loaded>
    </Card>
  );
}
