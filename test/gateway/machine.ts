import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { resolvePaths } from "../../src/config/paths.js";
import { trustFiles } from "../../src/config/trust.js";
import { Gateway } from "../../src/gateway/gateway.js";
import { HOST_PROFILES } from "../../src/hosts/registry.js";
import { projectSkillFiles } from "../../src/skills/skills.js";
import { jsonLog } from "../../src/system/log.js";

export const SERVER = fileURLToPath(new URL("server.mjs", import.meta.url));

/** Nothing listens on port 1, so no test can reach a built-in server's real address. */
const NOWHERE = Object.fromEntries(
  ["WEBSEARCH", "CONTEXT7", "GREP_APP"].map((name) => [`CORTEX_GATEWAY_${name}_URL`, `http://127.0.0.1:1/${name}`]),
);

/** A home with a project in it, and gateways that end with the test. */
export function machine(variables = {}) {
  const home = realpathSync(mkdtempSync(join(homedir(), "machine-")));
  const root = join(home, "project");
  mkdirSync(root);
  const env = { HOME: home, PATH: process.env.PATH, ...NOWHERE, ...variables };
  const paths = resolvePaths(env);
  const journalFile = join(home, "journal");
  const write = (path, content) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content));
    return join(home, path);
  };
  const viewpoint = (host) => ({
    env,
    root,
    hosts: HOST_PROFILES,
    host: HOST_PROFILES.find(({ name }) => name === host),
    config: loadConfig(env, root).config,
  });
  const journal = () => (existsSync(journalFile) ? readFileSync(journalFile, "utf8").trim().split("\n") : []);
  return {
    home,
    root,
    env,
    paths,
    write,
    viewpoint,
    /** What the fixture servers have been sent, and the pid of each start. */
    journal,
    starts: () => journal().flatMap((line) => (line.startsWith("start ") ? Number(line.slice(6)) : [])),
    entry: (extra = {}) => ({ command: process.execPath, args: [SERVER], env: { JOURNAL: journalFile, ...extra } }),
    servers: (mcpServers) => write(".claude.json", { mcpServers }),
    skill: (name, mcp, folder = ".claude/skills") =>
      write(
        `${folder}/${name}/SKILL.md`,
        `---\ndescription: About ${name}\nmcp: ${JSON.stringify(mcp)}\n---\nUse ${name}.`,
      ),
    trust: () => trustFiles(paths, root, [join(root, ".mcp.json"), ...projectSkillFiles(root, HOST_PROFILES)]),
    gateway(host) {
      const logged = [];
      const gateway = new Gateway(
        () => viewpoint(host),
        jsonLog((line) => logged.push(line)),
      );
      onTestFinished(async () => {
        await gateway.close();
        expect(logged).toEqual([]);
      });
      return gateway;
    },
  };
}

export const textOf = (result) => result.content.map((part) => part.text).join("\n");

/** An orphan stays a zombie where nothing reaps it, as in many containers. */
export const isRunning = (pid) =>
  /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)]).stdout.toString());

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 25 });

export const ended = (pid) => eventually(() => expect(isRunning(pid)).toBe(false));
