import { expect, test } from "vitest";
import { tempRepo } from "../../test/support/home.js";
import { tempServer } from "../../test/support/server.js";

/** What a plugin is told to capture in a repository, and the statuses of a prompt, a passive memory and a saved one. */
async function doors(config, files = {}) {
  const { api } = await tempServer(config);
  const directory = tempRepo("https://example.com/org/repo.git", files);
  const { scope_id: project, capture } = (await api("POST", "/api/project", { directory })).body;
  await api("POST", "/api/sessions", { id: "s", project, directory });
  const post = async (path, fields) => (await api("POST", path, { project, session_id: "s", ...fields })).status;
  return [
    capture,
    await post("/api/prompts", { content: "a prompt" }),
    await post("/api/observations", { type: "passive", title: "Task", content: "a result" }),
    await post("/api/observations", { type: "decision", title: "Saved", content: "on purpose" }),
  ];
}

test("a project that disables memory-capture is captured through no door, even untrusted", async () => {
  const files = { ".cortex/config.jsonc": { disabled_hooks: ["memory-capture"] } };
  expect(await doors({}, files)).toEqual([{ prompts: false, replies: false }, 403, 403, 201]);
});

test("each setting closes its own door", async () => {
  expect(await doors({ capture: { prompts: false } })).toEqual([{ prompts: false, replies: true }, 403, 201, 201]);
  expect(await doors({ capture: { replies: false } })).toEqual([{ prompts: true, replies: false }, 201, 403, 201]);
});

test("a session's folder need not exist, or be a path at all", async () => {
  const { api, cortex } = await tempServer();
  for (const [id, directory] of [
    "C:\\work",
    "/x".repeat(2000),
    "y".repeat(300),
    `${cortex.paths.database}/a`,
  ].entries()) {
    await api("POST", "/api/sessions", { id: `${id}`, project: "p", directory });
    expect((await api("POST", "/api/prompts", { session_id: `${id}`, project: "p", content: "hi" })).status).toBe(201);
  }
});
