import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRY, PACKAGE_ROOT, VERSION } from "../config/package.js";
import { type Paths, resolvePaths } from "../config/paths.js";
import { localToken } from "../config/token.js";
import { BUILT_IN_HOOKS } from "../features/registry.js";
import { HookEngine } from "../pipeline/engine.js";
import { connect } from "../plugin-kit/connect.js";
import { readRuntimeRecord } from "../plugin-kit/record.js";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import { fileStamp } from "../system/files.js";
import { tryRuntimeLock, writeRuntimeRecord } from "./control.js";
import { type Cortex, openCortex } from "./cortex.js";
import { JOB_GROUPS, type Job } from "./jobs.js";
import { Presence } from "./presence.js";

/** Long enough, on a busy machine, for the previous runtime to stop, or for one started at the same time to answer. */
const LOCK_WAIT_MS = 10_000;
const UPKEEP_MS = 60 * 60 * 1000;

const installStamp = (): string => fileStamp(ENTRY) + fileStamp(join(PACKAGE_ROOT, "package.json"));

async function takeLock(paths: Paths): Promise<() => void> {
  const giveUp = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    const release = tryRuntimeLock(paths);
    if (release) return release;
    const other = await connect(paths);
    if (other) {
      throw new CortexError(
        "conflict",
        `Cortex already runs at ${other.url} (pid ${other.record.pid}); "cortex stop" ends it`,
      );
    }
    if (Date.now() > giveUp) {
      const pid = readRuntimeRecord(paths)?.pid ?? "unknown";
      throw new CortexError("unavailable", `the runtime (pid ${pid}) does not answer; end it with "cortex stop"`);
    }
    await sleep(25);
  }
}

/** The one long-lived process of a home. It owns the hook engine and the background jobs, and decides when to exit. */
export class Runtime {
  readonly hooks: HookEngine;
  readonly presence = new Presence();
  readonly token: string;
  /** Resolves, with the reason, when the process should shut down. */
  readonly finished: Promise<string>;
  finish: (reason: string) => void = () => undefined;

  private readonly challenge = randomBytes(16).toString("hex");
  private readonly proof = randomBytes(16).toString("hex");
  private readonly install = installStamp();
  private readonly closing = new AbortController();

  private constructor(
    readonly cortex: Cortex,
    private readonly auto: boolean,
    private readonly releaseLock: () => void,
  ) {
    this.hooks = new HookEngine(cortex, BUILT_IN_HOOKS);
    this.token = localToken(cortex.config, cortex.paths);
    this.finished = new Promise((resolve) => {
      this.finish = resolve;
    });
  }

  /** Throws a `conflict` when this home already has a runtime. An `auto` one ends by itself when it is not needed. */
  static async open(env: Environment, auto: boolean): Promise<Runtime> {
    const paths = resolvePaths(env);
    const releaseLock = await takeLock(paths);
    try {
      rmSync(paths.runtimeFile, { force: true });
      // The runtime serves every project, so the scope in its own environment is ignored. Each request names one.
      return new Runtime(await openCortex({ ...env, CORTEX_SCOPE_ID: undefined }), auto, releaseLock);
    } catch (error) {
      releaseLock();
      throw error;
    }
  }

  /** Call once the port is open: tells plugins where, and starts the background work. */
  announce(host: string, port: number): void {
    const { cortex, token, challenge, proof } = this;
    const mode = this.auto ? "auto" : "foreground";
    writeRuntimeRecord(cortex.paths, {
      pid: String(process.pid),
      host,
      port: String(port),
      token,
      challenge,
      proof,
      version: VERSION,
      mode,
    });
    cortex.recall.startIndexing(cortex.ledger);
    const jobs = JOB_GROUPS.flatMap((group) => group(cortex));
    jobs.push({ area: "upkeep", pauseMs: UPKEEP_MS, run: () => this.hooks.trim() });
    const pauseMs = Math.min(cortex.config.runtime.idle_seconds * 250, 5000);
    if (this.auto) jobs.push({ area: "runtime", pauseMs, run: async () => this.checkNeeded() });
    for (const job of jobs) void this.repeat(job);
  }

  /**
   * The runtime's half of the handshake in `plugin-kit/record.ts`. If the package has been upgraded meanwhile, an
   * auto-started runtime exits rather than answer, so that the caller starts the new version.
   */
  answer(challenge: string | undefined): string | undefined {
    if (challenge !== this.challenge) return undefined;
    if (!this.auto || installStamp() === this.install) return this.proof;
    this.finish("the package was upgraded");
    return undefined;
  }

  async close(): Promise<void> {
    this.closing.abort();
    try {
      await this.hooks.flush();
      await this.cortex.close();
    } finally {
      rmSync(this.cortex.paths.runtimeFile, { force: true });
      this.releaseLock();
    }
  }

  private checkNeeded(): void {
    const { config, paths } = this.cortex;
    if (this.presence.idleMs() >= config.runtime.idle_seconds * 1000) this.finish("idle");
    // With its home deleted, nothing could find or stop this process.
    if (readRuntimeRecord(paths)?.proof !== this.proof) this.finish("its record is gone");
  }

  private async repeat({ area, pauseMs, run }: Job): Promise<void> {
    const { signal } = this.closing;
    const log = this.hooks.alarm.listeningTo(this.cortex.log);
    while (!signal.aborted) {
      await run(signal).catch((error) => signal.aborted || log.failure(area, error));
      await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
    }
  }
}
