import { LRUCache } from "lru-cache";
import { configFiles, type LoadedConfig, loadConfig } from "../config/load.js";
import { type Paths, resolvePaths } from "../config/paths.js";
import type { Environment } from "../system/environment.js";
import { messageOf } from "../system/errors.js";
import { fileStamp } from "../system/files.js";
import { bindingFile } from "./binding.js";
import { type Checkout, findCheckout } from "./checkout.js";
import { type ResolvedScope, resolveScope } from "./resolve.js";

/** Everything that follows from a working directory: its checkout, its settings and its scope. */
export interface Project extends LoadedConfig {
  checkout: Checkout;
  scope: ResolvedScope;
}

/** Opens projects, and notices at the next call when a config file, a remote or a binding has changed. */
export class Projects {
  private readonly cache = new LRUCache<string, { stamp: string; project: Project }>({ max: 256 });
  private readonly paths: Paths;

  constructor(private readonly env: Environment) {
    this.paths = resolvePaths(env);
  }

  /** Returns the same object until something changes, so it can key a `WeakMap`. */
  open(directory: string, explicitScope?: string): Project {
    const checkout = findCheckout(directory);
    const inputs = [
      ...configFiles(this.env, this.paths, checkout.root),
      checkout.git?.configFile,
      bindingFile(checkout),
    ];
    const stamp = inputs.map((file) => file && fileStamp(file)).join();
    const key = JSON.stringify([checkout.root, explicitScope]);
    const cached = this.cache.get(key);
    if (cached?.stamp === stamp) return cached.project;

    const loaded = this.load(checkout.root);
    const project = { ...loaded, checkout, scope: resolveScope(checkout, explicitScope ?? loaded.config.scope_id) };
    this.cache.set(key, { stamp, project });
    return project;
  }

  /** A broken file in a repository must not switch off the user's memory and guards. */
  private load(root: string): LoadedConfig {
    try {
      return loadConfig(this.env, root);
    } catch (error) {
      const user = loadConfig(this.env);
      return { ...user, warnings: [...user.warnings, `the project's config is ignored: ${messageOf(error)}`] };
    }
  }
}
