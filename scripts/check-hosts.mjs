// Fails when source outside src/hosts/ names a host, its dot-folder or one of its variables: such code has to ask the
// host's profile. Comments may name a host as an example. The names come from the folders in src/hosts/.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { parse } from "sucrase/dist/parser/index.js";

/** Where a name may stand, by the start of the path. Without `host`, any host's may. */
const EXCEPTIONS = [
  // This feature runs the hooks of Claude Code's settings files on the other hosts.
  { path: "features/claude-code-hooks/", host: "claude-code" },
  { path: "config/sections/claude-code-hooks.ts", host: "claude-code" },
  // The documented `openclaw.*` keys. Every key is declared in config/, which lies below the hosts.
  { path: "config/sections/agent-scopes.ts", host: "openclaw" },
  // That plugin keeps its files in OpenCode's folders, and the settings loader reads them whichever host runs.
  { path: "config/oh-my-openagent.ts", host: "opencode" },
  // The prefix of a payment's id.
  { path: "text/secrets/tokens.ts", host: "pi" },
  // Models and providers share names with hosts, as in `gpt-5.3-codex`.
  { path: "features/models/capabilities/" },
];
/** Allowed anywhere: that feature's name, to import it; a model provider, whose name also describes its rule files. */
const NOT_A_HOST = /claude-?code-?hooks?|github[- ]copilot/gi;

const src = resolve(process.argv[2] ?? "src");

/** `claude-code` also as `claudeCode`, `CLAUDE_CODE` and `Claude Code`, but `pi` not inside `Pipeline` or `API`. */
function namePattern(host) {
  const anyCase = host.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`).replaceAll("-", "[-_ ]?");
  return `(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))${anyCase}(?:(?![A-Za-z])|(?<=[a-z])(?=[A-Z]))`;
}

const hosts = readdirSync(join(src, "hosts")).flatMap((host) => {
  const file = join(src, "hosts", host, "profile.ts");
  if (!existsSync(file)) return [];
  const profile = readFileSync(file, "utf8");
  const [word] = host.split("-");
  const variables = profile.match(/(?<=env\.|")[A-Z]+_[A-Z_]+/g) ?? [];
  const patterns = [namePattern(host), `\\.${word}(?![\\w-])`, ...variables.map((name) => `\\b${name}\\b`)];
  return { host, pattern: new RegExp(patterns.join("|")) };
});

const faults = [];
for (const name of readdirSync(src, { recursive: true })) {
  const path = name.replaceAll(sep, "/");
  if (!path.endsWith(".ts") || path.endsWith(".test.ts") || path.startsWith("hosts/")) continue;
  const allowed = EXCEPTIONS.filter((exception) => path.startsWith(exception.path));
  const refused = hosts.filter(({ host }) => !allowed.some((exception) => (exception.host ?? host) === host));
  const source = readFileSync(join(src, name), "utf8");
  for (const { start, end } of parse(source, false, true, false).tokens) {
    const token = source.slice(start, end).replace(NOT_A_HOST, "");
    for (const { host, pattern } of refused) {
      const found = pattern.exec(token)?.[0];
      if (!found) continue;
      const line = source.slice(0, start).split("\n").length;
      faults.push(`${path}:${line}: "${found}" belongs in hosts/${host}/; ask the host's profile`);
    }
  }
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
