import { describe, expect, test } from "vitest";
import {
  createWorld,
  mcp,
  native,
  OpenCode,
  OpenCode2,
  OpenCodeServer,
  read,
  shell,
  subagent,
  summariser,
  task,
  todos,
} from "./harness/index.js";

import { freePort } from "./harness/ports.js";

const MODES = [
  { label: "1 run", drive: (world) => new OpenCode(world) },
  { label: "1 serve", drive: (world) => new OpenCodeServer(world) },
  { label: "2", drive: (world) => new OpenCode2(world) },
];

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** A user's hook that asks for each kind of effect, and logs what it sees. */
const PROBE = `
const seen = ({ type, session, ...event }, { log, env }) =>
  log.info("probe", JSON.stringify({ type, child: Boolean(session.subagent), usage: session.usage, mark: env.MARK,
    kind: event.call?.kind, failed: event.failed, images: event.images?.length, continued: event.continued }));
const on = {
  SessionStart: ({ session }) => (session.subagent ? undefined : { type: "inject", text: "OPENING-TEXT" }),
  Message: ({ text }) => (text.includes("walrus?") ? { type: "setParams", params: { effort: "xhigh" } } : undefined),
  Params: () => ({ type: "setParams", params: { temperature: 0.25 } }),
  ToolDefinition: ({ kind }) => (kind === "fetch" ? { type: "replaceOutput", output: "FETCH-DESCRIPTION" } : undefined),
  PreToolUse({ call }) {
    if (call.command?.includes("forbidden")) return { type: "block", reason: "REFUSED-BY-HOOK" };
    if (call.command === "echo plain") return { type: "rewriteInput", patch: { command: "echo rewritten" } };
  },
  PostToolUse({ call, failed }) {
    if (call.kind === "mcp") return { type: "inject", text: "AFTER-" + call.tool };
    if (call.kind === "read" && failed) return { type: "inject", text: "AFTER-FAILURE" };
    if (call.command === "echo compact") return { type: "compact" };
  },
  Stop: ({ reply }) => (reply.startsWith("Stopping early") ? { type: "continue", prompt: "KEEP-GOING" } : undefined),
  PreCompact: () => ({ type: "inject", text: "FOR-THE-SUMMARISER" }),
  PostCompact: () => ({ type: "inject", text: "AFTER-COMPACTION" }),
  Todos() {},
  SessionEnd() {},
};
export default {
  on: Object.fromEntries(Object.entries(on).map(([name, handler]) => [name, (event, context) => (seen(event, context), handler(event))])),
};`;

const logOf = (world) =>
  world
    .read(`${world.cortexHome}/logs/cortex.log`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const anchorOf = (request, line) => request.results.join("\n").match(new RegExp(`(\\d+#\\w+)\\|${line}`))[1];
const replace = (filePath, pos, line) => native("edit", { filePath, edits: [{ op: "replace", pos, lines: [line] }] });

describe.each(MODES)("Cortex on OpenCode $label", ({ drive, label }) => {
  test("recalls, captures, and applies every kind of effect", async () => {
    const world = await createWorld({ config: { profile: "strict" }, homeName: `it's my "home"` });
    const cwd = world.repo("app", { "a.txt": "one\ntwo\n", "locked.txt": "three\n" });
    await world.exec("sh", ["-c", "base64 -d > dot.png"], { cwd, input: PIXEL });
    world.write(`${world.cortexHome}/hooks/probe.ts`, PROBE);
    const host = drive(world);
    host.config.provider.scripted.models.m1.reasoning = true;
    host.config.permission = { edit: { "locked.txt": "deny" } };
    await host.setup();
    await world.cortex(["save", "Deploy window", "Deploys happen on Thursdays only"], { cwd });
    // The plugin must take no proxy to the runtime. Nothing listens on this one, and `serve` would use it to reach itself.
    const proxy = { HTTP_PROXY: `http://127.0.0.1:${await freePort()}`, NO_PROXY: new URL(world.model.url).host };
    const finding = "The orchard has eleven pear trees, and all of them stand along the northern wall.";

    const turn = await host.run({
      cwd,
      prompt: "when do deploys happen, walrus?",
      env: { MARK: "from the host", ...(label !== "1 serve" && proxy) },
      script: [
        { calls: [read("a.txt"), read("locked.txt"), read("missing.txt"), read("dot.png")], tokens: 1000 },
        { text: "Stopping early? No, a call follows.", calls: [shell("echo plain"), shell("touch forbidden")] },
        replace("a.txt", "2#zzzzzz", "deux"),
        (request) => replace("a.txt", anchorOf(request, "two"), "deux"),
        (request) => replace("locked.txt", anchorOf(request, "three"), "trois"),
        task("count the pears"),
        mcp("cortex", "cortex_search", { query: "deploys" }),
        "Stopping early.",
        shell("echo compact"),
        label === "2" ? shell("true") : todos({ "tell the walrus": "completed" }),
        "The walrus has been told.",
      ],
      branches: [summariser(["The story so far."]), subagent("count the pears", ["Stopping early, boss.", finding])],
    });
    const [first] = turn.requests;
    const beforeCompaction = turn.requests[8];
    expect(turn.requests).toHaveLength(11);
    expect(first.text).toContain("Thursdays");
    expect(first.raw).toContain("FETCH-DESCRIPTION");
    expect([first.effort, first.body.temperature, beforeCompaction.effort]).toEqual(["high", 0.25, "high"]);
    for (const text of [
      "OPENING-TEXT",
      "AFTER-FAILURE",
      "rewritten",
      "REFUSED-BY-HOOK",
      "Stale anchors",
      finding,
      "AFTER-cortex_search",
      "KEEP-GOING",
    ]) {
      expect(beforeCompaction.text).toContain(text);
    }
    expect(["a.txt", "locked.txt", "forbidden"].map((name) => world.read(`${cwd}/${name}`))).toEqual([
      "one\ndeux\n",
      "three\n",
      undefined,
    ]);
    expect(turn.allRequests.find(({ branch }) => branch === "summariser").text).toContain("FOR-THE-SUMMARISER");
    for (const request of turn.requests.slice(9)) expect(request.text).toMatch(/story so far[\s\S]*AFTER-COMPACTION/);

    const seen = logOf(world).flatMap(({ area, message }) => (area === "probe" ? JSON.parse(message) : []));
    for (const event of [
      { type: "PostToolUse", kind: "read", images: 1 },
      { type: "PostToolUse", kind: "shell", usage: { tokens: 1005, limit: 200_000 }, mark: "from the host" },
      { type: "PreToolUse", kind: "change" },
      { type: "Stop", child: false, continued: true },
      { type: "SessionEnd", child: true },
      ...(label === "2" ? [] : [{ type: "Todos" }]),
    ]) {
      expect(seen).toContainEqual(expect.objectContaining(event));
    }
    expect(seen.filter(({ type, child }) => type === "Stop" && !child)).toHaveLength(2);
    expect(logOf(world).filter(({ level }) => level === "failure")).toEqual([]);

    const found = async (query) => (await world.cortex(["search", query], { cwd })).stdout;
    expect(await found("walrus")).toMatch(/when do deploys happen, walrus\?\n/);
    expect(await found("walrus")).toContain("The walrus has been told.");
    expect(await found("pear trees")).toContain("Passive capture from task");
    expect(await found("OPENING-TEXT KEEP-GOING count")).not.toMatch(/OPENING-TEXT|KEEP-GOING|count the pears/);
  });
});
