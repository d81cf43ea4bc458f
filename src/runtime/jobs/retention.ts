import type { JobGroup } from "./job.js";

export const retentionJobs: JobGroup = () => [];
