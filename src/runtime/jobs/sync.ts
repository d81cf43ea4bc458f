import type { JobGroup } from "./job.js";

export const syncJobs: JobGroup = () => [];
