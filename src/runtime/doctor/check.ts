import type { Paths } from "../../config/paths.js";
import type { Config } from "../../config/schema.js";
import type { Environment } from "../../system/environment.js";
import type { Finding } from "../../system/finding.js";

export interface CheckContext {
  env: Environment;
  paths: Paths;
  /** The project's settings, or the defaults when they cannot be loaded. */
  config: Config;
  directory: string;
  explicitScope?: string;
}

/** Never relies on the runtime, or on the part that it checks being sound. A throw becomes a failed finding. */
export type Check = (context: CheckContext) => Promise<Finding[]> | Finding[];
