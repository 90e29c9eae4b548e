import type { Series, Stats, StatsWindow } from "millrace";
import { PACE, useResource } from "../../api/resource";
import { phrases } from "../../language/language";
import { useQuery, withQuery } from "../../routing/location";
import { Segments } from "../../ui/controls";

const WINDOWS: StatsWindow[] = ["minute", "hour", "day"];

const t = phrases({
  label: ["Figures of the last", "Số liệu trong"],
  minute: ["Minute", "1 phút"],
  hour: ["Hour", "1 giờ"],
  day: ["Day", "24 giờ"],
});

function useWindow(): StatsWindow {
  const [query] = useQuery();
  return WINDOWS.find((each) => each === query.window) ?? "minute";
}

/** The figures and the charts' series, for the window in the URL. Charts cover an hour at least. */
export function useFigures(pipeline?: string) {
  const window = useWindow();
  const stats = useResource<Stats>(withQuery("v1/stats", { pipeline, window: window === "minute" ? null : window }));
  const seriesPath = withQuery("v1/stats/series", { pipeline, window: window === "day" ? "day" : "hour" });
  return { stats, series: useResource<Series>(seriesPath, PACE.calm) };
}

/** Chooses the stretch of time that figures cover. */
export function WindowSwitch() {
  const [, setQuery] = useQuery();
  return (
    <Segments
      label={t.label}
      value={useWindow()}
      options={WINDOWS.map((each) => [each, t[each]])}
      onChange={(window) => setQuery({ window })}
    />
  );
}
