import { prune } from "../../memory/retention.js";
import type { JobGroup } from "./job.js";

const HOUR_MS = 60 * 60 * 1000;

export const retentionJobs: JobGroup = ({ config: { retention }, ledger }) => {
  if (!retention.source_days && !retention.trace_days) return [];
  const run = async (signal: AbortSignal): Promise<void> => void (await prune(ledger, retention, { signal }));
  return [{ area: "retention", pauseMs: HOUR_MS, run }];
};
