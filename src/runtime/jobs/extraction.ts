import type { JobGroup } from "./job.js";

export const extractionJobs: JobGroup = ({ config: { extraction }, ledger, log }) => {
  if (!extraction.model || !extraction.every_minutes) return [];
  const run = async (): Promise<void> =>
    (await import("../../memory/extraction/extract.js")).extractEverywhere(ledger, extraction, log);
  return [{ area: "extraction", pauseMs: extraction.every_minutes * 60_000, run }];
};
