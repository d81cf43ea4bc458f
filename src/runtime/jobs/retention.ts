import { prune } from "../../memory/retention.js";
import { HOUR_MS } from "../../system/time.js";
import type { JobGroup } from "./job.js";

export const retentionJobs: JobGroup = ({ config: { retention }, ledger }) => {
  if (!retention.source_days && !retention.trace_days) return [];
  const run = async (signal: AbortSignal): Promise<void> => void (await prune(ledger, retention, { signal }));
  return [{ area: "retention", pauseMs: HOUR_MS, run }];
};
