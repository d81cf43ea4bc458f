import { loadConfig } from "../config/load.js";
import { isSyncConfigured } from "../config/sections/sync.js";
import { prune } from "../memory/retention.js";
import { asUser } from "../memory/user-scope.js";
import { storeWaitingTurns } from "../memory/waiting-turns.js";
import { finishWipe, wipeIsDue } from "../memory/wipe.js";
import { messageOf } from "../system/errors.js";
import { DAY_MS, HOUR_MS } from "../system/time.js";
import { backupJobs } from "./backups.js";
import type { Cortex } from "./cortex.js";

/** Background work of the runtime. It runs at the start, and again after each pause. A failure is logged. */
export interface Job {
  area: string;
  pauseMs: number;
  /** `signal` is aborted when the runtime closes. */
  run(signal: AbortSignal): Promise<void>;
}

/** Gives no job when the settings do not ask for one. */
type JobGroup = (cortex: Cortex) => Job[];

/** A laptop may be offline or its disk full for hours, so a failure is logged only if it differs from the last one. */
function withoutRepeats(run: Job["run"]): Job["run"] {
  let lastFailure: string | undefined;
  return async (signal) => {
    try {
      await run(signal);
      lastFailure = undefined;
    } catch (error) {
      if (messageOf(error) === lastFailure) return;
      lastFailure = messageOf(error);
      throw error;
    }
  };
}

const extractionJobs: JobGroup = ({ config: { extraction }, ledger, log }) => {
  if (!extraction.model || !extraction.every_minutes) return [];
  const run = async (): Promise<void> =>
    (await import("../memory/extraction/extract.js")).extractEverywhere(ledger, extraction, log);
  return [{ area: "extraction", pauseMs: extraction.every_minutes * 60_000, run }];
};

const syncJobs: JobGroup = ({ config, env, ledger }) => {
  if (config.sync.every_seconds === 0) return [];
  const run = withoutRepeats(async (signal) => {
    // Read each time: a scope that is taken out of the settings must stop leaving without a restart.
    const { sync } = loadConfig(env).config;
    if (!isSyncConfigured(sync) || sync.every_seconds === 0) return;
    await (await import("../replication/sync/sync.js")).runSync(ledger, sync, { signal });
  });
  return [{ area: "sync", pauseMs: config.sync.every_seconds * 1000, run }];
};

const retentionJobs: JobGroup = ({ config: { retention }, ledger }) => {
  if (!retention.source_days && !retention.trace_days) return [];
  const run = async (signal: AbortSignal): Promise<void> => void (await prune(asUser(ledger), retention, { signal }));
  return [{ area: "retention", pauseMs: HOUR_MS, run }];
};

export const modelJobs: JobGroup = ({ config: { model_capabilities: settings }, paths }) => {
  if (!settings.enabled || !settings.auto_refresh_on_start) return [];
  const run = async (signal: AbortSignal): Promise<void> => {
    const { refreshCapabilities } = await import("../features/models/capabilities/refresh.js");
    await refreshCapabilities(paths, settings, signal);
  };
  return [{ area: "model capabilities", pauseMs: DAY_MS, run }];
};

const waitingTurnJobs: JobGroup = ({ ledger }) => [
  { area: "waiting prompts", pauseMs: 1000, run: withoutRepeats(() => storeWaitingTurns(ledger)) },
];

/** Finishes the wipe of a purge that was cut off. It passes over one that it sees for the first time, which may be under way. */
const wipeJobs: JobGroup = ({ ledger }) => {
  let wasDue = false;
  const run = withoutRepeats(async () => {
    const seenBefore = wasDue;
    wasDue = await wipeIsDue(ledger);
    if (wasDue && seenBefore) await finishWipe(ledger, 0);
  });
  return [{ area: "purge", pauseMs: 1000, run }];
};

export const JOB_GROUPS: readonly JobGroup[] = [
  waitingTurnJobs,
  wipeJobs,
  extractionJobs,
  syncJobs,
  retentionJobs,
  backupJobs,
  modelJobs,
];
