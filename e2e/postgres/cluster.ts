import { execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";
import { freePort } from "../harness/ports.js";

export interface Cluster {
  /** The URL of a new, empty database: as the superuser, or as an `owner`, who may not even install pgvector. */
  createDatabase(options?: { as?: "superuser" | "owner" }): Promise<string>;
  /** The path of one of PostgreSQL's programs, such as `pg_dump`. */
  program(name: string): string;
  /** Offers TLS from now on, with this certificate. */
  offerTls(server: { cert: string; key: string }): Promise<void>;
  /** Ends the server as a crash would, and keeps its data. */
  crash(): Promise<void>;
  start(): Promise<void>;
  /** Ends the server and removes its data. */
  remove(): Promise<void>;
}

function binaries(): string {
  const { CORTEX_TEST_PG_BIN, PATH = "" } = process.env;
  const folders = CORTEX_TEST_PG_BIN ? [CORTEX_TEST_PG_BIN] : PATH.split(delimiter);
  const found = folders.find((folder) => existsSync(join(folder, "initdb")));
  if (found) return found;
  throw new Error("PostgreSQL with pgvector is needed: put its bin folder on PATH or in CORTEX_TEST_PG_BIN");
}

/** PostgreSQL refuses to run as root. */
function unprivileged(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export const asSuperuser = (url: string): string => url.replace(/\w+@/, "postgres@");

/** Runs one statement on a connection of its own, which finds Cortex's tables. */
export async function query(url: string, text: string, values?: unknown[]): Promise<pg.QueryResultRow[]> {
  const client = new pg.Client({ connectionString: url, options: "-c search_path=cortex,public" });
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A throw-away PostgreSQL on a free loopback port. Only a `durable` one waits for the disk. */
export async function startCluster({ durable = false } = {}): Promise<Cluster> {
  const folder = binaries();
  const program = (name: string): string => join(folder, name);
  const user = unprivileged();
  const data = mkdtempSync(join(tmpdir(), "cortex-pg-"));
  if (user) chownSync(data, user.uid, user.gid);
  const options = { ...user, cwd: data, env: { PATH: process.env.PATH, LC_ALL: "C" } } satisfies SpawnOptions;
  // A linguistic default collation, as most real databases have: tests then show that Cortex does not rely on "C".
  const locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"];
  execFileSync(program("initdb"), ["-D", data, "-U", "postgres", "-A", "trust", "--no-sync", ...locale], options);

  const port = await freePort();
  const urlOf = (role: string, database: string): string => `postgres://${role}@127.0.0.1:${port}/${database}`;
  const settings = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", fsync: durable };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  let stop = async (): Promise<void> => undefined;
  let databases = 0;

  async function start(): Promise<void> {
    const server = spawn(program("postgres"), ["-D", data, ...flags], { ...options, stdio: "pipe" });
    const exited = once(server, "exit");
    const quit = (): void => void server.kill("SIGQUIT");
    process.once("exit", quit);
    stop = async () => {
      process.off("exit", quit);
      quit();
      await exited;
    };
    let log: string | undefined = "";
    await new Promise<void>((resolve, reject) => {
      server.stderr.on("data", (chunk) => {
        if (log === undefined) return;
        log += chunk;
        if (!log.includes("ready to accept connections")) return;
        log = undefined;
        resolve();
      });
      exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
    });
  }

  await start();
  return {
    program,
    start,
    crash: () => stop(),
    async offerTls({ cert, key }) {
      for (const [name, text] of Object.entries({ "server.crt": cert, "server.key": key })) {
        writeFileSync(join(data, name), text, { mode: 0o600 });
        if (user) chownSync(join(data, name), user.uid, user.gid);
      }
      await query(urlOf("postgres", "postgres"), "alter system set ssl = on");
      await stop();
      await start();
    },
    async createDatabase({ as = "superuser" } = {}) {
      const name = `cortex_${++databases}`;
      const admin = urlOf("postgres", "postgres");
      if (as === "superuser") {
        await query(admin, `create database ${name}`);
        return urlOf("postgres", name);
      }
      await query(admin, `create role ${name} login`);
      await query(admin, `create database ${name} owner ${name}`);
      return urlOf(name, name);
    },
    async remove() {
      await stop();
      rmSync(data, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
