import { type CSSProperties, type KeyboardEvent, type PointerEvent, useState } from "react";
import { NONE, timeOfDay } from "../language/format";
import type { Tone } from "./badge";

/** One measure through time. Bars are stacked, in their order. Null is a time at which nothing was measured. */
export interface Trace {
  name: string;
  tone: Tone;
  shape: "bar" | "line";
  values: (number | null)[];
}

interface ChartProps {
  label: string;
  times: string[];
  traces: Trace[];
  format(value: number): string;
}

const HEIGHT = 100;
const ARROWS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** Bars and lines over time. Pointing, or the arrow keys, puts one interval's figures in the legend. */
export function Chart({ label, times, traces, format }: ChartProps) {
  const [chosen, choose] = useState<number>();
  const last = times.length - 1;
  const top = roundUp(highest(traces, times.length));
  const within = (index: number) => Math.min(last, Math.max(0, index));
  const figure = ({ values }: Trace, index: number) => (values[index] == null ? NONE : format(values[index]));

  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    choose(within(Math.floor(((clientX - left) / width) * times.length)));
  }
  const step = ({ key }: KeyboardEvent) => choose(within((chosen ?? last) + (ARROWS[key] ?? 0)));
  const index = chosen ?? last;
  const reading = traces.map((trace) => `${trace.name} ${figure(trace, index)}`).join(", ");
  const timeAt = (place: number) => timeOfDay(times[place] ?? "");

  return (
    <figure className="chart">
      <figcaption>
        {traces.map((trace) => (
          <span key={trace.name} data-tone={trace.tone} className={`legend ${trace.shape}`}>
            {trace.name} {chosen !== undefined && <b>{figure(trace, chosen)}</b>}
          </span>
        ))}
        {chosen !== undefined && <b>{timeAt(chosen)}</b>}
      </figcaption>
      <div className="y-axis" aria-hidden>
        <span>{format(top)}</span>
        <span>{format(top / 2)}</span>
        <span>0</span>
      </div>
      <div
        className="plot"
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={index}
        aria-valuetext={`${timeAt(index)}: ${reading}`}
        onPointerMove={point}
        onPointerLeave={() => choose(undefined)}
        onBlur={() => choose(undefined)}
        onKeyDown={step}
      >
        {chosen !== undefined && <i style={{ "--at": chosen, "--of": times.length } as CSSProperties} />}
        <Drawing traces={traces} top={top} />
      </div>
      <div className="x-axis" aria-hidden>
        {[0, 0.25, 0.5, 0.75, 1].map((share) => (
          <span key={share}>{timeAt(Math.round(last * share))}</span>
        ))}
      </div>
    </figure>
  );
}

/** A chart's shape alone, small enough to stand beside a figure. */
export function Sparkline({ traces }: { traces: Trace[] }) {
  return (
    <span className="sparkline">
      <Drawing traces={traces} top={highest(traces, traces[0]?.values.length ?? 0)} />
    </span>
  );
}

function Drawing({ traces, top }: { traces: Trace[]; top: number }) {
  const y = (value: number) => HEIGHT - (value / top) * HEIGHT;
  const bar = (place: number) => (value: number | null, x: number) => {
    const floor = stacked(traces.slice(0, place), x);
    return value ? `M${x + 0.14} ${y(floor)}V${Math.min(y(floor + value), y(floor) - 1)}h0.72V${y(floor)}z` : "";
  };
  const line = (value: number | null, x: number, all: (number | null)[]) =>
    value === null ? "" : `${all[x - 1] == null ? "M" : "L"}${x + 0.5} ${y(value)}h0`;
  return (
    <svg viewBox={`0 0 ${traces[0]?.values.length ?? 1} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
      {traces.map(({ name, tone, shape, values }, place) => (
        <path
          key={name}
          data-tone={tone}
          className={shape}
          d={values.map(shape === "bar" ? bar(place) : line).join("")}
        />
      ))}
    </svg>
  );
}

function stacked(traces: Trace[], index: number): number {
  return traces.reduce((sum, { shape, values }) => sum + (shape === "bar" ? (values[index] ?? 0) : 0), 0);
}

function highest(traces: Trace[], length: number): number {
  const stacks = Array.from({ length }, (_, index) => stacked(traces, index));
  return Math.max(1, ...stacks, ...traces.flatMap(({ values }) => values.map((value) => value ?? 0)));
}

/** The next round number whose half is whole too. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  const round = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((factor) => factor * power);
  return round.find((each) => each >= value && each % 2 === 0) ?? value;
}
