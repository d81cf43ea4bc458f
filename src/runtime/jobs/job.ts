import type { Cortex } from "../cortex.js";

/** Background work of the runtime. It runs at the start, and again after each pause. A failure is logged. */
export interface Job {
  area: string;
  pauseMs: number;
  /** `signal` is aborted when the runtime closes. */
  run(signal: AbortSignal): Promise<void>;
}

/** Gives no job when the settings do not ask for one. */
export type JobGroup = (cortex: Cortex) => Job[];
