import { existsSync } from "node:fs";
import type { Client, Progress, RequestOptions } from "@modelcontextprotocol/client";
import type { Paths } from "../config/paths.js";
import type { Config } from "../config/schema.js";
import { CortexError } from "../system/errors.js";
import type { Log } from "../system/log.js";
import type { Server } from "./catalog.js";
import type { Launch } from "./definition.js";
import { noteStart } from "./last-start.js";
import type { TokenStore } from "./oauth/tokens.js";
import { announce } from "./running.js";
import { type Elicit, ServerConnection } from "./server-connection.js";

/** What travels with one request from the host. */
export interface Call {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  elicit?: Elicit;
}

/** A server that is ready to be started, or found running. */
export interface Target {
  server: Server;
  launch: Launch;
  settings: Config["gateway"];
  /** The project's root, if there is one and the server may know it. */
  root?: string;
}

interface Lease extends Target {
  connection: ServerConnection;
  client: Promise<Client>;
  /** The claim file (see holders.ts) of each agent that uses it; `undefined` stands for a caller that has no hooks. */
  holders: Set<string | undefined>;
  calls: Set<Call>;
  lastUsed: number;
  /** Takes no new calls, and ends after its last one. */
  retired: boolean;
  /** Whether the model was told what it offers, and whether that still holds. */
  offer?: "told" | "changed";
  withdraw?: () => void;
}

const SWEEP_MS = 200;
/** Each progress report restarts a call's time-out, up to this total. */
const MAX_CALL_MS = 60 * 60 * 1000;

function untilAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new CortexError("unavailable", "the call was cancelled"));
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** The servers that one gateway has started. Each runs once, for as long as an agent that uses it goes on. */
export class Leases {
  private readonly leases = new Set<Lease>();
  private readonly ending = new Set<Promise<void>>();
  private sweeper?: NodeJS.Timeout;
  private closed = false;

  constructor(
    private readonly paths: Paths,
    private readonly tokens: TokenStore,
    private readonly log: Log,
  ) {}

  /** The server with this id if it is running, so that a call to it need not read the config files again. */
  running(id: string): Lease | undefined {
    return [...this.leases].find((lease) => lease.server.id === id && !lease.retired && !lease.connection.fate);
  }

  /** Runs `work` on the server, which is started if need be and is not ended meanwhile. */
  async use<T>(
    target: Target,
    holder: string | undefined,
    call: Call,
    work: (client: Client, options: RequestOptions) => Promise<T>,
    isRetry = false,
  ): Promise<T> {
    const lease = this.acquire(target, call.elicit !== undefined);
    lease.holders.add(holder);
    lease.calls.add(call);
    try {
      const client = await untilAborted(lease.client, call.signal);
      const timeout = target.settings.call_timeout_seconds * 1000;
      try {
        return await work(client, {
          signal: call.signal,
          onprogress: (progress) => call.onProgress?.(progress),
          timeout,
          resetTimeoutOnProgress: true,
          maxTotalTimeout: Math.max(timeout, MAX_CALL_MS),
        });
      } catch (error) {
        const { connection } = lease;
        if (!call.signal?.aborted && connection.isBrokenBy(error)) lease.retired = true;
        if (connection.wasForgotten(error) && !isRetry) return await this.use(target, holder, call, work, true);
        throw connection.explain(error);
      }
    } finally {
      lease.calls.delete(call);
      lease.lastUsed = performance.now();
    }
  }

  /** Ends every server at once, even during a call. For when the host has disconnected. */
  async close(): Promise<void> {
    this.closed = true;
    for (const lease of this.leases) this.end(lease);
    await Promise.all(this.ending);
  }

  private acquire({ server, launch, settings, root }: Target, canElicit: boolean): Lease {
    if (this.closed) throw new CortexError("unavailable", "the gateway is closed");
    const present = this.running(server.id);
    if (present && JSON.stringify(present.launch) === JSON.stringify(launch)) return present;
    if (present) present.retired = true;

    const calls = new Set<Call>();
    const elicit: Elicit = async (params) => (await [...calls].at(-1)?.elicit?.(params)) ?? { action: "decline" };
    const connection = new ServerConnection({
      id: server.id,
      launch,
      tokens: this.tokens,
      elicit: canElicit ? elicit : undefined,
      root,
      onChange: () => {
        lease.offer &&= "changed";
      },
      onClose: () => {
        // Without its stderr, which by now may quote what it was sent.
        if (connection.fate) noteStart(this.paths, server, `it ${connection.fate} while it was running`);
        this.end(lease);
      },
    });
    const client = connection.open(settings.start_timeout_seconds * 1000);
    const holders = new Set(present?.holders);
    const lease: Lease = { server, launch, settings, connection, client, holders, calls, lastUsed: 0, retired: false };
    client
      .then(
        () => {
          if (!this.leases.has(lease)) return;
          noteStart(this.paths, server);
          lease.withdraw = announce(this.paths, { id: server.id, file: server.file, pid: connection.pid });
        },
        (error) => {
          // A start that was called off says nothing about the server.
          if (this.leases.has(lease)) noteStart(this.paths, server, error);
          this.end(lease);
        },
      )
      .catch((error) => this.log.failure("gateway", error));
    this.leases.add(lease);
    this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
    return lease;
  }

  private sweep(): void {
    for (const lease of this.leases) {
      for (const holder of lease.holders) if (holder !== undefined && !existsSync(holder)) lease.holders.delete(holder);
      const idle = performance.now() - lease.lastUsed > lease.settings.idle_seconds * 1000;
      if (lease.calls.size === 0 && (idle || lease.retired || lease.holders.size === 0)) this.end(lease);
    }
  }

  private end(lease: Lease): void {
    if (!this.leases.delete(lease)) return;
    if (this.leases.size === 0) {
      clearInterval(this.sweeper);
      this.sweeper = undefined;
    }
    const ended: Promise<void> = lease.connection
      .close()
      .then(lease.withdraw)
      .catch((error) => this.log.failure("gateway", error))
      .finally(() => this.ending.delete(ended));
    this.ending.add(ended);
  }
}
