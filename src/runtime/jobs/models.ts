import type { JobGroup } from "./job.js";

export const modelJobs: JobGroup = () => [];
