import { extractionJobs } from "./extraction.js";
import type { JobGroup } from "./job.js";
import { modelJobs } from "./models.js";
import { retentionJobs } from "./retention.js";
import { syncJobs } from "./sync.js";

export const JOB_GROUPS: readonly JobGroup[] = [extractionJobs, syncJobs, retentionJobs, modelJobs];
