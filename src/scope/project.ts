import { LRUCache } from "lru-cache";
import { configFiles, type LoadedConfig, loadUsableConfig, projectConfigFile } from "../config/load.js";
import { type Paths, resolvePaths } from "../config/paths.js";
import { decodeRun } from "../config/run.js";
import type { Environment } from "../system/environment.js";
import { attempt } from "../system/errors.js";
import { fileStamp } from "../system/files.js";
import { bindingFiles } from "./binding.js";
import { type Checkout, findCheckout } from "./checkout.js";
import { type ResolvedScope, resolveScope } from "./resolve.js";

/** A working directory's checkout and settings. It has these even when its scope cannot be resolved. */
export interface Workspace extends LoadedConfig {
  checkout: Checkout;
}

export interface Project extends Workspace {
  scope: ResolvedScope;
}

/** Opens projects, and notices at the next call when a config file, a remote or a binding has changed. */
export class Projects {
  private readonly workspaces = new LRUCache<string, { stamp: string; workspace: Workspace }>({ max: 256 });
  private readonly projects = new LRUCache<string, Project>({ max: 256 });
  private readonly unnamed = new WeakMap<Workspace, Project>();
  private readonly runs = new LRUCache<string, Projects>({ max: 16 });
  readonly paths: Paths;

  constructor(private readonly env: Environment) {
    this.paths = resolvePaths(env);
  }

  /** The projects as one run of a host has them. `run` is its `RUN_HEADER`; without one, this process's variables hold. */
  of(run: string | undefined): Projects {
    if (run === undefined) return this;
    const projects = this.runs.get(run) ?? new Projects({ ...this.env, ...decodeRun(run) });
    this.runs.set(run, projects);
    return projects;
  }

  /** Returns the same object until something changes, so it can key a `WeakMap`. */
  workspace(directory: string): Workspace {
    const checkout = findCheckout(directory);
    const inputs = [
      ...configFiles(this.env, this.paths, checkout.root),
      checkout.git?.configFile,
      ...bindingFiles(checkout),
      checkout.enclosing && projectConfigFile(checkout.enclosing),
    ];
    const stamp = inputs.map((file) => file && fileStamp(file)).join();
    const cached = this.workspaces.get(checkout.root);
    if (cached?.stamp === stamp) return cached.workspace;
    const workspace = { ...loadUsableConfig(this.env, checkout.root), checkout };
    this.workspaces.set(checkout.root, { stamp, workspace });
    return workspace;
  }

  /** The workspace with its scope, likewise the same object until something changes. Throws for a blank scope. */
  open(directory: string, explicitScope?: string): Project {
    const workspace = this.workspace(directory);
    const { checkout, config } = workspace;
    const key = JSON.stringify([checkout.root, explicitScope]);
    const cached = this.projects.get(key);
    if (cached?.config === config) return cached;
    const project = { ...workspace, scope: resolveScope(checkout, explicitScope ?? config.scope_id) };
    this.projects.set(key, project);
    return project;
  }

  /** As `open`, but it passes over a blank scope or a damaged binding: rules must be found in spite of either. */
  ofFolder(directory: string): Project {
    const opened = attempt(() => this.open(directory));
    if (opened) return opened;
    const workspace = this.workspace(directory);
    const { checkout } = workspace;
    const project = this.unnamed.get(workspace) ?? {
      ...workspace,
      scope: attempt(() => resolveScope(checkout)) ?? resolveScope(checkout, undefined, ["remote", "path"]),
    };
    this.unnamed.set(workspace, project);
    return project;
  }
}
