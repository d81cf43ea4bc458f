import { loadUsableConfig } from "../config/load.js";
import { type Paths, resolvePaths } from "../config/paths.js";
import type { Config } from "../config/schema.js";
import { HOST_PROFILES } from "../hosts/registry.js";
import { Ledger, type Store } from "../memory/ledger.js";
import { noteProject } from "../memory/scopes.js";
import type { HostProfile } from "../pipeline/host-profile.js";
import { connect } from "../plugin-kit/connect.js";
import { createRecall } from "../recall/recall.js";
import type { Recall, Searcher } from "../recall/types.js";
import { ScopeCache } from "../scope/cache.js";
import { type Project, Projects } from "../scope/project.js";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import { fileLog, type Log } from "../system/log.js";
import type { BulkProcess } from "./bulk/bulk.js";
import { type Obstacle, openLocalStore, storeOnDemand } from "./open-store.js";

/** The parts of one Cortex home, as the CLI, the HTTP routes and the MCP tools receive them. */
export interface Cortex {
  env: Environment;
  paths: Paths;
  /** The user's settings. A project's are in `projects.open(folder).config`. */
  config: Config;
  log: Log;
  hosts: readonly HostProfile[];
  projects: Projects;
  ledger: Ledger;
  recall: Recall;
  /** What to search with: `recall` itself, or in a short-lived process the running runtime. */
  searcher: Searcher;
  /** Where `runBulk` sends its work, if not to `ledger` in this thread. */
  bulk?: BulkProcess;
  close(): Promise<void>;
}

/** Builds the parts around a store, and takes over closing it. */
export function assembleCortex(env: Environment, config: Config, store: Store, log: Log): Cortex {
  const paths = resolvePaths(env);
  const recall = createRecall({ config, paths, log });
  return {
    env,
    paths,
    config,
    log,
    hosts: HOST_PROFILES,
    projects: new Projects(env),
    ledger: new Ledger(store, recall.projection, new ScopeCache(config.scope_cache_size)),
    recall,
    searcher: recall,
    async close() {
      await recall.close();
      await store.close();
    },
  };
}

/** Opens this machine's database, whether or not the runtime is up. */
export async function openCortex(env: Environment, tolerated?: readonly Obstacle[]): Promise<Cortex> {
  const paths = resolvePaths(env);
  const { config } = loadUsableConfig(env);
  return assembleCortex(env, config, await openLocalStore(paths, tolerated), fileLog(paths.log));
}

/**
 * For `cortex mcp`, of which every open session has one. Most only relay hooks, and never need the database or the
 * memory that its driver takes.
 */
export function cortexOnDemand(env: Environment, project: Project): Cortex {
  const paths = resolvePaths(env);
  const store = storeOnDemand(paths, async () => {
    // At a full disk it would stay unable to save after space has been freed.
    const opened = await openLocalStore(paths, ["read_only"]);
    // Not awaited: no other writer may hold up the check of a rule.
    noteProject(cortex.ledger, project).catch((error) => cortex.log.failure("scope", error));
    return opened;
  });
  const cortex = assembleCortex(env, loadUsableConfig(env).config, store, fileLog(paths.log));
  return searchingThroughRuntime(cortex);
}

/** For short-lived processes: searches go to the runtime while it is up, since it has the model loaded. */
export function searchingThroughRuntime(cortex: Cortex): Cortex {
  async function ask<T>(path: string, body: object): Promise<T | undefined> {
    try {
      return await (await connect(cortex.paths))?.call<T>("POST", path, { body });
    } catch (error) {
      if (error instanceof CortexError) throw error;
      cortex.log.failure("runtime", error);
      return undefined;
    }
  }
  const searcher: Searcher = {
    search: async (ledger, request) => (await ask("/api/recall", request)) ?? cortex.recall.search(ledger, request),
    context: async (ledger, request) => (await ask("/api/context", request)) ?? cortex.recall.context(ledger, request),
  };
  return { ...cortex, searcher };
}
