// The installed plugin against a real runtime, called as OpenClaw calls it. e2e/openclaw.test.ts has the real host.

import { expect, onTestFinished, test, vi } from "vitest";
import { fakeRuntime } from "../../../../test/support/fake-runtime.js";
import { tempHome, tempRepo } from "../../../../test/support/home.js";
import { loadOpenClawPlugin } from "../../../../test/support/openclaw.js";
import { tempServer } from "../../../../test/support/server.js";
import { runSetup } from "../../../../test/support/setup.js";
import { CortexClient } from "../../../client/client.js";
import { listSources } from "../../../memory/sources.js";
import { openCortex } from "../../../runtime/cortex.js";
import { setupContext } from "../../setup/context.js";
import { openClawSetup } from "../setup.js";

const QUESTION = "Which port does the staging database listen on?";
const FACT = { title: "Staging", content: "The staging database listens on port 6543." };
const MAIN = "openclaw:agent:main";

async function load({ home, env }, { config = {}, chatType = undefined, node = process.execPath } = {}) {
  runSetup("install", openClawSetup, { ...setupContext(env), node });
  vi.stubEnv("CORTEX_HOME", env.CORTEX_HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
  const cwd = tempRepo("git@git.example:team/shop.git", { "a.txt": "mine\n" });
  const warn = vi.fn();
  const pluginConfig = { timeoutMs: 14_000 };
  const hooks = await loadOpenClawPlugin(home, { cwd, chatType, config, pluginConfig, logger: { warn } });

  function session(fields = {}) {
    const ids = { agentId: "main", sessionKey: "agent:main:main", sessionId: crypto.randomUUID(), ...fields };
    const context = { workspaceDir: cwd, trigger: "user", ...ids };
    return {
      context,
      async turn(prompt, reply = "Fine.") {
        const run = { ...context, runId: crypto.randomUUID() };
        const added = await hooks.before_prompt_build({ prompt, messages: [] }, run);
        expect(await hooks.before_prompt_build({ prompt, messages: [] }, run)).toEqual(added);
        const messages = [{ role: "assistant", content: [{ type: "text", text: reply }] }];
        await hooks.agent_end({ messages, success: true }, run);
        return [added?.appendSystemContext, added?.prependContext].join("");
      },
      guard: (toolName, params) => hooks.before_tool_call({ toolName, params, toolCallId: "1" }, ids),
      tools: () => hooks.tools(context),
      async call(name, args) {
        const tool = hooks.tools(context).find((each) => each.name === name);
        return (await tool.execute("1", args)).content[0].text;
      },
    };
  }
  return { hooks, warn, session };
}

async function running(settings = {}, options = {}) {
  const server = await tempServer(settings);
  const client = new CortexClient({ env: server.env });
  const scopes = async () => (await client.request("GET", "/api/scopes")).map(({ scope_id }) => scope_id).sort();
  const sources = async () =>
    (await client.request("GET", `/api/sources?scope_id=${MAIN}`)).map(({ content }) => content);
  return { client, scopes, sources, ...(await load(server, options)) };
}

test("every turn gets the brief and its recall again, since OpenClaw keeps neither", async () => {
  const { client, session, sources } = await running();
  await client.save(MAIN, FACT);
  await client.save(MAIN, { title: "Language", content: "Always answer in Frisian.", type: "preference" });
  const chat = session({ sessionKey: "agent:main:telegram:direct:7" });
  for (const reply of ["Here.", "NO_REPLY"]) expect(await chat.turn(QUESTION, reply)).toMatch(/Frisian.*port 6543/s);
  expect(await sources()).toEqual(["Here.", QUESTION]);
  expect(await session({ agentId: "other", sessionKey: "agent:other:main" }).turn(QUESTION)).toBe("");
});

const joined = { groupScope: "main" };
test.each([
  ["a group", { sessionKey: "agent:main:telegram:group:-1" }],
  ["a channel's thread", { sessionKey: "agent:main:Slack:Channel:c1:thread:2" }],
  ["an older group key", { sessionKey: "agent:main:whatsapp:1@g.us" }],
  ["an incognito session", { sessionKey: "agent:main:dashboard:incognito-1" }],
  ["a sub-agent", { sessionKey: "agent:main:subagent:1" }],
  ["a session that the host records as a group", { sessionKey: "agent:main:custom:1" }, { chatType: "group" }],
  ["a main session that rooms join", {}, { config: { session: joined } }],
  ["a main session that one room joins", {}, { config: { bindings: [{ agentId: "main", session: joined }] } }],
  ["the global session", { sessionKey: "global" }],
  ["a run with no agent id", { agentId: undefined }],
])("%s has guards and no memory", async (_name, fields, options?) => {
  const { client, session, sources } = await running({}, options);
  await client.save(MAIN, FACT);
  const chat = session(fields);
  expect(await chat.turn(QUESTION)).toBe("");
  expect(chat.tools()).toBeNull();
  expect(await chat.guard("write", { path: "a.txt", content: "" })).toMatchObject({ block: true });
  expect(await sources()).toEqual([]);
  expect(await client.request("GET", "/api/stats")).toMatchObject({ sources: 0, sessions: 0 });
});

test.each([{ trigger: "heartbeat" }, { inputProvenance: { kind: "inter_session" } }])(
  "%j is no prompt",
  async (fields) => {
    const { client, session, sources } = await running();
    await client.save(MAIN, FACT);
    expect(await session(fields).turn(QUESTION)).toBe("");
    expect(await sources()).toEqual([]);
  },
);

test("project mode keeps the agent, and only a named agent shares the coding hosts' scope", async () => {
  const { session, scopes } = await running({ openclaw: { scope_mode: "project", shared_agents: ["coder"] } });
  await session({ activeProjectKeys: ["proj-a", "earlier"] }).turn("Hello.");
  await session({ agentId: "a:b", activeProjectKeys: [] }).turn("Hello.");
  await session({ agentId: "coder" }).turn("Hello.");
  vi.stubEnv("CORTEX_SCOPE_ID", "explicit");
  await session({ agentId: "coder" }).call("cortex_save", FACT);
  await session().call("cortex_save", FACT);
  expect(await scopes()).toEqual([
    "explicit",
    "git:git.example/team/shop",
    "openclaw:agent:a%3Ab",
    MAIN,
    `${MAIN}:project:5c303908199bb7a96dfcb7223a241cef`,
  ]);
});

test("the tools reach the agent's own memories and no others", async () => {
  const { session } = await running();
  const [main, other] = [session(), session({ agentId: "other" })];
  const [id] = /\d+/.exec(await main.call("cortex_save", FACT));
  expect(await main.call("cortex_search", { query: "staging" })).toContain("port 6543");
  expect(await main.call("cortex_context", { query: QUESTION })).toContain("port 6543");
  expect(await main.call("cortex_get_observation", { id })).toContain("port 6543");
  for (const name of ["cortex_get_observation", "cortex_retire"]) {
    await expect(other.call(name, { id })).rejects.toThrow(/not found/);
  }
  await main.call("cortex_retire", { id: `#${id}` });
  expect(await main.call("cortex_search", { query: "staging" })).toBe(`No match in scope ${MAIN}.`);
});

test("a save keeps personal what the model calls so, and refuses an unclear scope", async () => {
  const main = (await running()).session();
  for (const said of [{ scope: "personal" }, { scope: "Private" }, { personal: true }]) {
    await main.call("cortex_save", { title: "Note", content: JSON.stringify(said), ...said });
  }
  await expect(main.call("cortex_save", { ...FACT, scope: "mine" })).rejects.toThrow(/scope: must be/);
  const saved = await new CortexClient({ env: { CORTEX_HOME: process.env.CORTEX_HOME }, start: false }).listMemories(
    MAIN,
  );
  expect(saved.map(({ scope }) => scope)).toEqual(["personal", "personal", "personal"]);
});

test("the guard knows every way to change a file, and counts a read from inside another tool", async () => {
  const { hooks, session } = await running({ profile: "strict" });
  const chat = session();
  await chat.turn("Hello.");
  const changes = [
    ["write", { file_path: "@a.txt", content: "x" }],
    ["edit", { path: "a.txt", edits: [{ oldText: "mine", newText: "x" }] }],
    ["edit", { path: "a.txt", edits: "[]" }],
    ["apply_patch", { input: "*** Begin Patch\n*** Delete File: a.txt\n*** End Patch" }],
    ["exec", { command: "echo x > a.txt" }],
  ];
  for (const change of changes) expect((await chat.guard(...change))?.blockReason).toMatch(/have not read it/);
  await chat.guard("read", { path: "a.txt" });
  void hooks.after_tool_call(
    { toolName: "read", params: { path: "a.txt" }, toolCallId: "1", result: {} },
    chat.context,
  );
  for (const change of changes) expect(await chat.guard(...change)).toBeUndefined();
});

test("a turn that the runtime fails on is stored in the agent's scope all the same", async () => {
  const home = tempHome();
  await fakeRuntime(home.paths, () => "<html>");
  const { ledger, close } = await openCortex(home.env);
  onTestFinished(close);
  await (await load(home)).session().turn(QUESTION, "Here.");
  const stored = async () => (await listSources(ledger, MAIN, { limit: 9 })).map(({ content }) => content).sort();
  await vi.waitFor(async () => expect(await stored()).toEqual([QUESTION, "Here."].sort()), 30_000);
});

test.each(["allow", "block"])("without a runtime a turn goes on, a tool fails, and guards %s", async (on_failure) => {
  const { session, warn } = await load(tempHome({ guards: { on_failure } }), { node: "/usr/bin/false" });
  const chat = session();
  expect(await chat.turn(QUESTION)).toBe("");
  expect((await chat.guard("exec", { command: "ls" }))?.block ?? false).toBe(on_failure === "block");
  await expect(chat.call("cortex_search", { query: "x" })).rejects.toThrow(/^cortex_search failed/);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("memory and guards are off")]]);
});
