import { useEffect, useState } from "preact/hooks";
import { credential, dropCredential, IS_TEAM } from "./credential.js";
import { type Params, queryOf } from "./place.js";
import { useWatched, Watched } from "./watched.js";

const UNREACHABLE = IS_TEAM
  ? "The server does not answer. Check your connection."
  : 'Cortex does not answer. If it was stopped, run "cortex dashboard" for a new link.';
const SIGNED_OUT = IS_TEAM ? "That token has expired or was revoked." : "Your session has ended.";

export class ApiError extends Error {
  constructor(
    message: string,
    readonly code?: string,
    /** After a failed version check: the item as it is now. */
    readonly current?: unknown,
  ) {
    super(message);
  }
}

/** `path` is what follows `/api/`. */
export async function call<T>(method: string, path: string, body?: object, key = credential.value.key): Promise<T> {
  const response = await fetch(`api/${path}`, {
    method,
    headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    cache: "no-store",
  }).catch(() => undefined);
  // A proxy's error page is not JSON.
  const reply = await response?.json().catch(() => undefined);
  if (!response || reply === undefined) throw new ApiError(UNREACHABLE, "unavailable");
  if (response.ok) return reply;
  if (response.status === 401 && key === credential.value.key) dropCredential(SIGNED_OUT);
  throw new ApiError(reply.error, reply.code, reply.current);
}

export const get = <T>(path: string, params: Params = {}): Promise<T> => call("GET", path + queryOf(params));

const generation = new Watched(0);

/** Loads everything on the screen again. */
export const refresh = (): void => generation.set(generation.value + 1);

export interface Loading<T> {
  data?: T;
  error?: ApiError;
  busy: boolean;
}

/** Runs `load` when `inputs` change and at each refresh. Only a refresh keeps showing the earlier result meanwhile. */
export function useLoad<T>(load: () => Promise<T>, inputs: unknown): Loading<T> {
  const key = JSON.stringify(inputs);
  const round = useWatched(generation);
  const [last, setLast] = useState<{ key: string; round: number; data?: T; error?: ApiError }>();
  useEffect(() => {
    let wanted = true;
    load().then(
      (data) => wanted && setLast({ key, round, data }),
      (error) =>
        wanted &&
        setLast((before) => ({ ...(before?.key === key && error.code !== "not_found" && before), key, round, error })),
    );
    return () => {
      wanted = false;
    };
  }, [key, round]);
  return last?.key === key ? { ...last, busy: last.round !== round } : { busy: true };
}

export const useGet = <T>(path: string, params: Params = {}): Loading<T> =>
  useLoad(() => get<T>(path, params), [path, params]);

export const lastOutcome = new Watched<{ text: string } | undefined>(undefined);

/** A decision that was not recorded. It is said above the page, since its item may have left the list. */
export const setback = new Watched<string | undefined>(undefined);

export class Overruled extends Error {}

/** Ends an action's `work` because someone else got there first. */
export function lose(sentence: string): never {
  throw new Overruled(sentence);
}

export interface Action {
  busy: boolean;
  error?: ApiError;
  /** `work` returns the sentence that confirms it. The screen is then loaded again, as it is after a conflict. */
  run(work: () => Promise<string>): Promise<void>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  async function run(work: () => Promise<string>): Promise<void> {
    if (state.busy) return;
    setState({ busy: true });
    setback.set(undefined);
    try {
      lastOutcome.set({ text: await work() });
      setState({ busy: false });
      refresh();
    } catch (error) {
      const lost = error instanceof Overruled;
      if (lost) setback.set(error.message);
      setState({ busy: false, error: lost ? undefined : (error as ApiError) });
      if (lost || (error as ApiError).current) refresh();
    }
  }
  return { ...state, run };
}
