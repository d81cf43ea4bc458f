import { loadConfig } from "../../config/load.js";
import { isSyncConfigured } from "../../config/sections/sync.js";
import { messageOf } from "../../system/errors.js";
import type { JobGroup } from "./job.js";

export const syncJobs: JobGroup = ({ config, env, ledger }) => {
  if (config.sync.every_seconds === 0) return [];
  let lastFailure: string | undefined;
  const run = async (signal: AbortSignal): Promise<void> => {
    try {
      // Read each time: a scope that is taken out of the settings must stop leaving without a restart.
      const { sync } = loadConfig(env).config;
      if (!isSyncConfigured(sync) || sync.every_seconds === 0) return;
      await (await import("../../replication/sync/run.js")).runSync(ledger, sync, { signal });
      lastFailure = undefined;
    } catch (error) {
      // A laptop may be offline for hours, so a failure is logged only if it differs from the last one.
      if (messageOf(error) === lastFailure) return;
      lastFailure = messageOf(error);
      throw error;
    }
  };
  return [{ area: "sync", pauseMs: config.sync.every_seconds * 1000, run }];
};
