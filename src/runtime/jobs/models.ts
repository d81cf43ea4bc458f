import { DAY_MS } from "../../system/time.js";
import type { JobGroup } from "./job.js";

export const modelJobs: JobGroup = ({ config: { model_capabilities: settings }, paths }) => {
  if (!settings.enabled || !settings.auto_refresh_on_start) return [];
  const run = async (signal: AbortSignal): Promise<void> => {
    const { refreshCapabilities } = await import("../../features/models/capabilities/refresh.js");
    await refreshCapabilities(paths, settings, signal);
  };
  return [{ area: "model capabilities", pauseMs: DAY_MS, run }];
};
