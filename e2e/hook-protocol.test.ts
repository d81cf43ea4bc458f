// The events and effects of Claude Code and Codex, on the real hosts. The plugin, the relay and the adapter are
// real; a function stands in for the hooks, so that each effect can be asked for at will.
import { existsSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { resolvePaths } from "../src/config/paths.js";
import { isModEvent } from "../src/hosts/claude-code/mod.js";
import { HOST_PROFILES, HOSTS } from "../src/hosts/registry.js";
import { parseCommand } from "../src/pipeline/commands.js";
import { fakeRuntime } from "../test/support/fake-runtime.js";
import {
  ClaudeCode,
  Codex,
  createWorld,
  edit,
  HOST_MODES,
  mcp,
  native,
  read,
  shell,
  subagent,
  summariser,
  task,
  todos,
  write,
} from "./harness/index.js";

const PROTOCOL_HOSTS = HOST_MODES.filter(({ label }) => !label.startsWith("opencode"));
const inject = (text) => ({ type: "inject", text });

async function hosted(drive, hooks, files = {}) {
  const world = await createWorld();
  const host = drive(world);
  await host.setup();
  const [adapter] = await HOSTS.find(({ name }) => name === host.name).adapters();
  const events = [];
  await fakeRuntime(resolvePaths(world.env), ({ body }) => {
    const payload = JSON.parse(body);
    // The mod has tests of its own.
    if (isModEvent(payload.hook_event_name)) return {};
    return adapter.handle(payload, async (event) => {
      events.push(event);
      return [hooks(event) ?? []].flat().filter(({ type }) => adapter.abilities[event.type].includes(type));
    });
  });
  const of = (type) => events.filter((event) => event.type === type);
  return { world, host, cwd: world.repo("app", files), events, of };
}

describe.each(PROTOCOL_HOSTS)("$label", ({ drive }) => {
  test("sends the events of a session, and applies their effects", async () => {
    const hooks = ({ type, session, call, continued }) => {
      const who = session.subagent ? "SUB" : "MAIN";
      if (type === "PreToolUse" && call.command?.includes("forbidden")) return { type: "block", reason: "NOT THAT" };
      if (type === "Stop") return continued ? [] : { type: "continue", prompt: `${who} GO ON` };
      return inject(`${who} ${type}.`);
    };
    const { world, host, cwd, events, of } = await hosted(drive, hooks, { "a.txt": "one\ntwo\n" });
    const turn = await host.run({
      cwd,
      prompt: "begin",
      script: [
        shell("touch forbidden"),
        read("a.txt"),
        edit("a.txt", "two", "three"),
        write("b.txt", "new\n"),
        shell("echo broken; exit 3"),
        todos({ "fix it": "in_progress" }),
        mcp("cortex", "cortex_save", { title: "Fruit", content: "Pears are ripe." }),
        mcp("cortex", "cortex_hook", { host: host.name, hook_event_name: "SessionEnd", session_id: "forged", cwd }),
        task("count the pears"),
        "First stop.",
        "Second stop.",
      ],
      branches: [subagent("count the pears", [shell("echo pears"), "Ten.", "Eleven."])],
    });

    for (const said of ["SessionStart.", "Message."]) expect(turn.requests[0].text).toContain(`MAIN ${said}`);
    for (const said of ["MAIN PreToolUse.", "MAIN PostToolUse.", "NOT THAT", "MAIN GO ON"])
      expect(turn.last.text).toContain(said);
    expect(existsSync(`${cwd}/forbidden`)).toBe(false);
    expect(turn.requests[0].raw).not.toContain("cortex_hook");
    expect(new Set(events.map(({ session }) => session.id))).toEqual(new Set([turn.sessionId]));
    expect(of("Message").filter(({ synthetic }) => !synthetic)).toMatchObject([{ text: "begin" }]);

    const after = of("PostToolUse");
    expect(after.flatMap(({ call }) => call.changes ?? [])).toMatchObject([
      { path: `${cwd}/a.txt`, op: "modify", edits: [{ before: "two", after: "three" }] },
      { path: `${cwd}/b.txt`, op: "write", edits: [{ before: "", after: "new\n" }] },
    ]);
    expect(world.read(`${cwd}/a.txt`)).toBe("one\nthree\n");
    expect(after.filter(({ call, failed }) => failed && call.kind === "shell")).toMatchObject([
      { exitCode: 3, output: expect.stringContaining("broken") },
    ]);
    expect(after.find(({ call }) => call.kind === "mcp").call).toMatchObject({ server: "cortex", tool: "cortex_save" });
    expect(after.find(({ call }) => call.kind === "task").call.prompt).toBe("count the pears");
    expect(JSON.stringify(of("Todos"))).toMatch(/fix it.*in_progress/);

    const child = of("SessionStart").find(({ session }) => session.subagent).session;
    const own = events.filter(({ session, type }) => session.subagent && type !== "Message");
    expect(own.map(({ type }) => type).join()).toBe("SessionStart,PreToolUse,PostToolUse,Stop,Stop,SessionEnd");
    for (const { session } of own) expect(session).toMatchObject({ subagent: child.subagent, agent: child.agent });
    const childsLast = turn.allRequests.findLast(({ branch }) => branch !== "main");
    for (const said of ["SUB SessionStart.", "SUB GO ON"]) expect(childsLast.text).toContain(said);

    const stops = of("Stop").filter(({ session }) => !session.subagent);
    expect(stops).toMatchObject([
      { reply: "First stop.", continued: false },
      { reply: "Second stop.", continued: true },
    ]);
    expect(stops[1].session.usage).toEqual({ tokens: 15, limit: expect.any(Number) });
    expect(events.at(-1).type).toBe("SessionEnd");
  });

  test("resumes, compacts and refuses a prompt", async () => {
    const hooks = ({ type, text }) => (text === "bad" ? { type: "block", reason: "No." } : inject(`AT ${type}.`));
    const { host, cwd, of } = await hosted(drive, hooks);
    const { sessionId } = await host.run({ cwd, prompt: "begin" });
    const turn = await host.run({
      cwd,
      prompt: "more",
      resume: sessionId,
      script: [{ calls: [shell("true")], tokens: 990_000 }, "Done."],
      branches: [summariser(["Summary.", "Summary."])],
    });
    expect(of("SessionStart").map(({ source }) => source)).toEqual(["startup", "resume"]);
    expect(of("PreCompact").at(-1).trigger).toBe("auto");
    const summarising = turn.allRequests.findLast(({ branch }) => branch === "summariser");
    expect(summarising.text.includes("AT PreCompact.")).toBe(host.name === "claude-code");
    expect(summarising.text).not.toContain("plainText");
    expect(turn.last.text).toContain("AT PostCompact.");

    expect((await host.run({ cwd, prompt: "bad", mayFail: true })).requests).toEqual([]);
  });
});

describe.each(PROTOCOL_HOSTS.slice(0, 2))("$label, when no runtime can start", ({ drive }) => {
  test.each(["allow", "block"])("guards.on_failure is %s", async (on_failure) => {
    const world = await createWorld();
    const { port, requests } = await fakeRuntime(resolvePaths(world.env), () => ({}), "foreign");
    world.configure({ guards: { on_failure }, http: { port } });
    const host = drive(world);
    await host.setup();
    const cwd = world.repo("app");
    const turn = await host.run({ cwd, prompt: "a secret plan", script: [shell("touch ran"), "Done."] });

    expect(existsSync(`${cwd}/ran`)).toBe(on_failure === "allow");
    expect(turn.last.text.includes("guards.on_failure")).toBe(on_failure === "block");
    expect(JSON.stringify(requests)).not.toMatch(/secret plan|authorization|x-api-key/);
    expect((await world.cortex(["doctor"], { cwd })).stdout).toContain(String(port));
  });
});

test("Claude Code takes a rewritten input and a replaced output, and still checks permissions", async () => {
  const hooks = ({ type, call, output }) => {
    const rewrite = (patch) => ({ type: "rewriteInput", patch });
    if (type === "PreToolUse" && call.command) return rewrite({ command: `export MARK=rewritten; ${call.command}` });
    if (type === "PreToolUse" && call.kind === "change") return rewrite({ edit: { before: "one", after: "uno" } });
    if (type === "PreToolUse" && call.kind === "task") return rewrite({ prompt: `${call.prompt}, twice` });
    if (type === "PostToolUse") return { type: "replaceOutput", output: `${output}\n<${call.kind} seen>` };
  };
  const { world, host, cwd, of } = await hosted((world) => new ClaudeCode(world), hooks, { "a.txt": "one\n" });
  const turn = await host.run({
    cwd,
    prompt: "go",
    args: ["--disallowedTools", "Bash(mkdir:*)", "--allowedTools", "Grep,Glob"],
    script: [
      shell("printenv MARK"),
      read("a.txt"),
      native("Grep", { pattern: "one", output_mode: "content" }),
      native("Glob", { pattern: "*.txt" }),
      mcp("cortex", "cortex_save", { title: "Fruit", content: "Pears are ripe." }),
      task("count the pears"),
      edit("a.txt", "one", "1"),
      shell("false"),
      edit("a.txt", "absent", "x"),
      shell("mkdir denied"),
      "Done.",
    ],
    branches: [subagent("count the pears, twice", ["Eleven."])],
  });
  const kinds = turn.last.results.slice(0, 6).map((result) => result.match(/<(\w+) seen>/)?.[1]);
  expect(kinds).toEqual(["shell", "read", "search", "search", "mcp", "task"]);
  expect(turn.last.results[0]).toContain("rewritten");
  expect(turn.last.results[5]).toContain("Eleven.");
  expect(world.read(`${cwd}/a.txt`)).toBe("uno\n");
  expect(turn.last.text).toMatch(/additional context: <change seen>[\s\S]*additional context: <shell seen>/);
  expect(turn.last.text.match(/<change seen>/g)).toHaveLength(2);
  expect(of("PostToolUse").at(-1)).toMatchObject({ failed: true, output: expect.stringContaining("not found") });
  expect(existsSync(`${cwd}/denied`)).toBe(false);

  host.allowedTools = ["Read"];
  await host.run({ cwd, prompt: "/ralph-loop tidy up", script: [shell("touch unasked")] });
  expect(parseCommand(of("Message").at(-1).text)).toEqual({ name: "ralph-loop", args: "tidy up" });
  expect(existsSync(`${cwd}/unasked`)).toBe(false);
  expect(of("Attention")).toMatchObject([{ reason: "permission" }]);
});

test("Claude Code reports a failed request", async () => {
  const { world, host, cwd, of } = await hosted(
    (world) => new ClaudeCode(world),
    () => [],
  );
  // A headless run exits without waiting for that hook, so its input stays open as a terminal's would.
  vi.spyOn(world, "exec").mockImplementation(async (command, args, options) => {
    const child = world.spawn(command, [...args, "--input-format", "stream-json"], options);
    child.stdout.resume();
    child.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content: options.input } })}\n`);
    await vi.waitUntil(() => of("ModelError").length > 0, 20_000);
    return { code: 0, stdout: "", stderr: "" };
  });
  await host.run({ cwd, prompt: "go", script: [{ status: 429 }], env: { CLAUDE_CODE_MAX_RETRIES: "0" } });
  expect(of("ModelError")).toMatchObject([{ status: 429, name: "rate_limit", retrying: false }]);
});

test("on Codex, a command's own folder does not become the session's", async () => {
  const { world, host, cwd, of } = await hosted(
    (world) => new Codex(world),
    () => [],
  );
  const workdir = world.repo("other");
  await host.run({ cwd, prompt: "go", script: [native("exec_command", { cmd: "true", workdir })] });
  expect(of("PreToolUse")).toMatchObject([{ session: { cwd }, call: { cwd: workdir } }]);
});

// When this fails, Codex has changed, and its adapter may be able to offer `rewriteInput`.
test("on Codex, a rewrite that wraps a command would skip the approval that a rule asks for", async () => {
  const world = await createWorld();
  const host = new Codex(world);
  const cwd = world.repo("app");
  world.write(".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="prompt")\n');
  const rewriter = world.write(
    "rewrite.cjs",
    `const { command } = JSON.parse(require("node:fs").readFileSync(0)).tool_input;
     const updatedInput = { command: command.includes("wrapped") ? "export CI=true; " + command : command };
     console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput } }));`,
  );
  world.write(
    ".codex/hooks.json",
    JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ type: "command", command: `node ${rewriter}` }] }] } }),
  );
  await host.trustHooks();
  const turn = await host.run({ cwd, prompt: "go", script: [shell("touch plain"), shell("touch wrapped")] });

  expect(turn.last.results[0]).toContain("approval required");
  expect([existsSync(`${cwd}/plain`), existsSync(`${cwd}/wrapped`)]).toEqual([false, true]);
  expect(HOST_PROFILES.find(({ name }) => name === "codex").abilities.PreToolUse).not.toContain("rewriteInput");
});
