import { type Pipeline, pipeline, Rejection, type RunContext } from "../../../index.js";
import type { RecordingInput } from "./input.js";
import { normalize } from "./normalize.js";
import { type RecordingOptions, settingsFrom } from "./options.js";
import type { Heard, Normalized, Transcribed } from "./recording.js";

/** The first two steps of a meeting, each a one-step pipeline to `append`. */
export interface RecordingSteps {
  /** Refuses a bad file and dates the meeting. It reads a ready transcript, or splits a recording into parts. */
  readonly normalize: Pipeline<RecordingInput, RecordingInput & Normalized, Normalized>;
  /**
   * Transcribes each part, with a checkpoint of its own. It is skipped for a ready transcript, for silence, and
   * wherever `when` says no. `transcriptOf(data)` then gives the whole transcript.
   */
  transcribe<Data extends Normalized = Normalized>(
    when?: (context: RunContext<Data>) => unknown,
  ): Pipeline<Data, Data & Transcribed, Transcribed | undefined>;
  /** For `doctor`, by name. */
  readonly checks: Readonly<Record<string, () => Promise<string>>>;
}

/** Builds the steps. It checks the options that it knows, as those of the function named `place`. */
export function recordingSteps(options: RecordingOptions, place: string): RecordingSteps {
  const settings = settingsFrom(options, place);
  return {
    normalize: pipeline<RecordingInput>("normalize").step("normalize", (context) => normalize(context, settings)),
    transcribe<Data extends Normalized>(when: (context: RunContext<Data>) => unknown = () => true) {
      const step = pipeline<Normalized>("transcribe").each(
        "transcribe",
        { when: (context) => context.data.recording.parts.length > 0 && when(context as RunContext<Data>) },
        ({ data }) => data.recording.parts,
        (): Heard => {
          throw new Rejection("not-configured", "There is no speech engine.");
        },
      );
      return step as unknown as Pipeline<Data, Data & Transcribed, Transcribed | undefined>;
    },
    checks: {},
  };
}
