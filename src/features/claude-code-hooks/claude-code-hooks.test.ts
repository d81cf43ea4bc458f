import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { trustFiles } from "../../config/trust.js";
import { arbiter } from "../../pipeline/arbiter/arbiter.js";
import { filesNeedingTrust } from "../../runtime/project-files.js";
import { claudeCodeHooks } from "./claude-code-hooks.js";

const group = (matcher, ...hooks) => ({
  matcher,
  hooks: hooks.map((hook) =>
    typeof hook === "string" ? { type: "command", command: hook } : { type: "command", ...hook },
  ),
});
const prints = (json) => `echo '${JSON.stringify(json)}'`;
const decides = (hookSpecificOutput) => prints({ hookSpecificOutput });
const bash = (command = "ls") => ({ call: { kind: "shell", id: "c1", name: "bash", args: {}, command } });
const patch = (...changes) => ({
  call: {
    kind: "change",
    id: "c2",
    name: "apply_patch",
    args: {},
    changes: changes.map((change) => ({ op: "modify", edits: [{ before: "a", after: "b" }], ...change })),
  },
});
const ok = { output: "out", failed: false };

async function withHooks(hooks, options = {}) {
  const rig = await hookRig([arbiter, claudeCodeHooks], { host: "opencode", ...options });
  const setUser = (settings) => writeFiles(rig.cortex.paths.userHome, { ".claude/settings.json": settings });
  setUser({ hooks });
  const read = (name) => (existsSync(join(rig.root, name)) ? readFileSync(join(rig.root, name), "utf8") : undefined);
  return { ...rig, setUser, read, trust: () => trustFiles(rig.cortex.paths, rig.root, filesNeedingTrust(rig.root)) };
}

describe("before a tool call", () => {
  it.each([
    ["exit 2", ["echo no >&2; exit 2"], { block: { type: "block", reason: "no" } }],
    ["exit 1", ["echo oops >&2; exit 1"], { notify: [expect.stringContaining("exited with 1: oops")] }],
    ["JSON with exit 1", [`${prints({ decision: "block" })}; exit 1`], { block: expect.anything() }],
    [
      "JSON's reason with exit 2",
      [`${decides({ permissionDecision: "deny", permissionDecisionReason: "r" })}; echo no >&2; exit 2`],
      { block: { type: "block", reason: "r" } },
    ],
    [
      "a failure that blocks",
      [{ command: "exit 1", onFailure: "block" }],
      { block: expect.anything(), notify: [expect.anything()] },
    ],
    ["allow", [decides({ permissionDecision: "allow" })], {}],
    ["plain output", ["echo hello"], {}],
    [
      "allow and deny",
      [
        decides({ permissionDecision: "allow" }),
        decides({ permissionDecision: "deny", permissionDecisionReason: "r" }),
      ],
      { block: { type: "block", reason: "r" } },
    ],
    [
      "ask",
      [decides({ permissionDecision: "ask" })],
      { block: expect.anything(), notify: [expect.stringContaining("approval")] },
    ],
    ["the older block", [prints({ decision: "block", reason: "r" })], { block: { type: "block", reason: "r" } }],
    [
      "a misspelt decision",
      [decides({ permissionDecision: "denied" })],
      { notify: [expect.stringContaining("invalid fields")] },
    ],
    [
      "new input",
      [decides({ updatedInput: { command: "ls -a" } })],
      { rewriteInput: { type: "rewriteInput", patch: { command: "ls -a" } } },
    ],
    ["an async hook", [{ command: "exit 2", async: true }], {}],
    [
      "the exec form",
      [{ command: "sh", args: ["-c", 'echo "$0" >&2; exit 2', "$HOME"] }],
      { block: { type: "block", reason: "$HOME" } },
    ],
  ])("%s", async (_name, hooks, effects) => {
    const { send } = await withHooks({ PreToolUse: [group("Bash", ...hooks)] });
    expect(await send("PreToolUse", bash())).toEqual(effects);
  });

  it("refuses the original call where the host cannot change it", async () => {
    const hooks = { PreToolUse: [group("", decides({ updatedInput: { command: "rm -i x" } }))] };
    const { send } = await withHooks(hooks, { abilities: { PreToolUse: ["block"] } });
    expect((await send("PreToolUse", bash("rm x"))).block.reason).toContain("rm -i x");
    expect(await send("PreToolUse", bash("rm -i x"))).toEqual({});
  });

  it("matches names exactly, patterns as regular expressions, and `if` by sub-command or path", async () => {
    const matchers = ["*", "", "Edit|Bash", "Edit, Bash", "^B.s", "a.h", "bash", "Bas", "Edit"];
    const rules = [
      "Bash(git *)",
      "Bash(git push:*)",
      "Bash",
      "Bash(gi *)",
      "Bash(rm *)",
      "Edit(*.ts)",
      "Edit(/src/**)",
      "Edit(*.md)",
    ];
    const mark = (name) => `echo '${name}' >> ran`;
    const PreToolUse = [
      ...matchers.map((m) => group(m, mark(m))),
      ...rules.map((rule) => group("", { command: mark(rule), if: rule })),
    ];
    const { send, read, root } = await withHooks({ PreToolUse });
    const ran = async (call) => {
      writeFiles(root, { ran: "" });
      await send("PreToolUse", call);
      return read("ran").split("\n").slice(0, -1).sort();
    };
    expect(await ran(bash("make && A=1 git push"))).toEqual([...matchers.slice(0, 6), ...rules.slice(0, 3)].sort());
    expect(await ran(patch({ path: join(root, "src/a/b.ts") }))).toEqual([
      "",
      "*",
      "Edit",
      "Edit(*.ts)",
      "Edit(/src/**)",
      "Edit, Bash",
      "Edit|Bash",
    ]);
  });

  it("sees both ends of a move", async () => {
    const { send } = await withHooks({ PreToolUse: [group("Edit", '[ "$FILE" != /p/.env ] || exit 2')] });
    expect(await send("PreToolUse", patch({ path: "/p/a" }, { path: "/p/b", movedTo: "/p/.env" }))).toHaveProperty(
      "block",
    );
  });
});

it("gives a hook Claude Code's JSON, and each file of a patch as FILE, never as part of the command", async () => {
  const command =
    'cat > input.json; printf "%s\\n" "$FILE" >> files; echo $FILE > /dev/null; echo "lint in $CLAUDE_PROJECT_DIR" >&2; exit 2';
  const { send, read, root } = await withHooks({ PostToolUse: [group("Edit|Write", command)] });
  const odd = "/p/a b;$(touch hit).ts";
  const changes = patch({ path: odd }, { path: "/p/gone", op: "delete" }, { path: "/p/new", op: "write" });
  expect((await send("PostToolUse", { ...changes, ...ok })).inject.text).toContain(`lint in ${root}`);
  expect([read("files"), read("hit")]).toEqual([`${odd}\n/p/new\n`, undefined]);
  expect(JSON.parse(read("input.json"))).toMatchObject({
    session_id: "s1",
    cwd: root,
    hook_event_name: "PostToolUse",
    permission_mode: "default",
    tool_name: "Write",
    tool_input: { file_path: "/p/new", content: "b" },
    tool_response: { filePath: "/p/new" },
    tool_use_id: "c2",
  });
});

it("answers the other events", async () => {
  const { send, read } = await withHooks({
    SessionStart: [group("startup", "echo opening"), group("compact", "echo reminder")],
    UserPromptSubmit: [group("ignored", "grep -q secret && { echo refused >&2; exit 2; }; echo context")],
    PostToolUseFailure: [group("Bash", decides({ additionalContext: "hint" }))],
    PreCompact: [group("auto", "echo keep this")],
    SubagentStop: [group("explore", "echo dig >&2; exit 2")],
    Notification: [group("permission_prompt", "echo n >> log")],
    SessionEnd: [group("", "echo e >> log")],
  });
  expect((await send("SessionStart", { source: "startup" })).inject.text).toBe("opening");
  expect((await send("PostCompact")).inject.text).toBe("reminder");
  expect((await send("Message", { text: "hello" })).inject.text).toBe("context");
  expect((await send("Message", { text: "a secret" })).block.reason).toBe("refused");
  expect(await send("Message", { text: "a secret", synthetic: true })).toEqual({});
  expect(await send("PostToolUse", { ...bash(), ...ok })).toEqual({});
  expect((await send("PostToolUse", { ...bash(), output: "", failed: true })).inject.text).toBe("hint");
  expect((await send("PreCompact")).inject.text).toBe("keep this");
  expect((await send("Stop", { reply: "" }, { subagent: "x", agent: "explore" })).continue.prompt).toContain("dig");
  await send("Attention", { reason: "permission", message: "m" });
  await send("SessionEnd");
  expect(read("log")).toBe("n\ne\n");
});

it("puts a Stop hook under the arbiter, and lets `continue: false` overrule it", async () => {
  const always = prints({ decision: "block", reason: "run the tests" });
  const { send, setUser } = await withHooks({ Stop: [group("", always)] });
  for (let turn = 0; turn < 3; turn++)
    expect((await send("Stop", { reply: "" })).continue.prompt).toContain("run the tests");
  expect(await send("Stop", { reply: "" })).not.toHaveProperty("continue");
  setUser({ hooks: { Stop: [group("", always, prints({ continue: false, stopReason: "enough" }))] } });
  await send("Message", { text: "again" });
  expect(await send("Stop", { reply: "" })).toEqual({ notify: ["enough"] });
});

it("kills the whole process group at a hook's timeout", async () => {
  const server = createTcpServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  // The connection closes only when the hook's own child has ended.
  const childEnded = once(server, "connection").then(([socket]) => once(socket.resume(), "close"));
  const command = `sleep 600 3<>/dev/tcp/127.0.0.1/${server.address().port} & wait`;
  const { send } = await withHooks({ PreToolUse: [group("", { command, timeout: 2 })] });
  expect((await send("PreToolUse", bash())).notify[0]).toContain("timed out after 2 s");
  await childEnded;
});

it("posts to an http hook, with only the allowed variables", async () => {
  let seen: unknown;
  const server = createServer(async (request, response) => {
    seen = [request.headers["x-key"], JSON.parse(await text(request)).tool_name];
    response.end(JSON.stringify({ decision: "block", reason: "no" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const hook = {
    type: "http",
    url: `http://127.0.0.1:${server.address().port}/`,
    headers: { "x-key": "$A-$B" },
    allowedEnvVars: ["A"],
  };
  const { send, setUser } = await withHooks({});
  setUser({ env: { A: "a", B: "b" }, hooks: { PreToolUse: [group("", hook)] } });
  expect((await send("PreToolUse", bash())).block.reason).toBe("no");
  expect(seen).toEqual(["a-", "Bash"]);
});

describe("the settings files", () => {
  it("runs a project's hooks only while it is trusted, and the same command once", async () => {
    const hooks = (...commands) => ({ PreToolUse: [group("", ...commands)] });
    const files = {
      ".claude/settings.json": { hooks: hooks("echo u >> log", "echo p >> log") },
      ".claude/settings.local.json": { disableAllHooks: true },
    };
    const { send, read, trust, root } = await withHooks(hooks("echo u >> log"), { files });
    const ran = async () => {
      writeFiles(root, { log: "" });
      await send("PreToolUse", bash());
      return read("log").split("\n").sort().join("");
    };
    expect((await send("Message", { text: "hi" })).notify).toEqual([expect.stringContaining("cortex trust")]);
    expect(await ran()).toBe("u");
    trust();
    expect(await ran()).toBe("");
    writeFiles(root, { ".claude/settings.local.json": {} });
    expect(await ran()).toBe("pu");
    writeFiles(root, { ".claude/settings.json": { hooks: hooks("echo q >> log") } });
    expect(await ran()).toBe("u");
  });

  it("reports each fault once, and runs the rest", async () => {
    const { send } = await withHooks(
      {
        TeammateIdle: [group("", "x")],
        Stop: {},
        PreToolUse: [group("(", "x"), group("", { type: "prompt" }, { timeout: 1 }, "exit 2")],
      },
      { files: { ".claude/settings.json": "{\n nope" } },
    );
    const faults = [
      "TeammateIdle.*not supported",
      "hooks.Stop ",
      "Invalid regular",
      '"prompt" hooks',
      "hooks\\[1].*command",
      "json:2 is not valid",
    ];
    expect((await send("SessionStart", { source: "startup" })).notify).toEqual(
      faults.map((fault) => expect.stringMatching(fault)),
    );
    expect(await send("Message", { text: "hi" })).toEqual({});
    expect(await send("PreToolUse", bash())).toHaveProperty("block");
  });

  it("skips Cortex's own entries, and runs nothing in Claude Code itself", async () => {
    const Stop = [
      group("", "touch own; ~/.claude/skills/cortex/scripts/session-stop.sh", "touch other # ~/cortex/scripts/lint.sh"),
    ];
    const { send, read } = await withHooks({ Stop });
    await send("Stop", { reply: "" }, { host: "claude-code" });
    expect(read("other")).toBeUndefined();
    await send("Stop", { reply: "" });
    expect([read("own"), read("other")]).toEqual([undefined, ""]);
  });
});
