import useSWR from "swr";
import { type ApiError, read } from "./http";

/** How often a view asks again, in milliseconds. A hidden tab does not ask. */
export const PACE = { live: 2000, calm: 10_000, once: 0 };

const RETRY_MS = 3000;

/** Something that is read from the API. With both `data` and `error`, the data is from before the error. */
export interface Resource<Data> {
  data: Data | undefined;
  error: ApiError | undefined;
  reload(): void;
}

/** Reads a path of the API, and keeps it fresh. Null reads nothing. */
export function useResource<Data>(path: string | null, refreshInterval = PACE.live): Resource<Data> {
  const { data, error, mutate } = useSWR<Data, ApiError>(path, read<Data>, {
    refreshInterval,
    dedupingInterval: 500,
    revalidateOnFocus: refreshInterval > 0,
    onErrorRetry({ status }, _path, _config, retry) {
      const isFinal = status >= 400 && status < 500 && status !== 429;
      if (!isFinal) setTimeout(retry, RETRY_MS);
    },
  });
  return { data, error, reload: () => void mutate() };
}
