import { expect, test } from "vitest";
import { tempServer } from "../../../test/support/server.js";

const note = { scope_id: "s", title: "Salary", content: "mine alone" };

test.each([{}, { scope: "" }, { scope: " " }, { scope: null }])(
  "a PUT with %j leaves a memory personal",
  async (rest) => {
    const { api } = await tempServer();
    await api("POST", "/api/observations", { ...note, scope: "personal" });
    const replaced = await api("PUT", "/api/observations/1", { title: "Pay", content: "still mine", ...rest });
    expect(replaced.body).toMatchObject({ title: "Pay", scope: "personal" });
    expect((await api("PUT", "/api/observations/1", { ...note, scope: "project" })).body.scope).toBe("project");
  },
);

test("only `project` shares a memory; a value that is not understood stores nothing", async () => {
  const { api } = await tempServer();
  for (const said of [{ scope: "private" }, { scope: " Personal " }, { personal: true }]) {
    const { body } = await api("POST", "/api/observations", { ...note, title: JSON.stringify(said), ...said });
    expect(body.scope).toBe("personal");
  }
  for (const said of [{ scope: "me" }, { scope: "persnal" }, { scope: true }, { scope: "project", personal: true }]) {
    for (const request of ["POST /api/observations", "PUT /api/observations/1", "PATCH /api/observations/1"]) {
      const { status, body } = await api(...request.split(" "), { ...note, ...said });
      expect([status, body.error]).toEqual([400, expect.stringContaining("scope")]);
    }
  }
  expect((await api("GET", "/api/observations?scope=project")).body).toEqual([]);
  expect((await api("GET", "/api/observations?scope=private")).body).toHaveLength(3);
});

test("the import of an envelope shares only what is marked `project` or not marked", async () => {
  const { api } = await tempServer();
  const marks = [{ scope: "private" }, { scope: "global" }, { personal: true }, { scope: "project" }, {}];
  const observations = marks.map((mark, id) => ({ id, project: "s", title: `t${id}`, content: `c${id}`, ...mark }));
  await api("POST", "/api/import", { observations });
  const titles = async (scope) =>
    (await api("GET", `/api/observations?scope=${scope}`)).body.map(({ title }) => title).sort();
  expect([await titles("personal"), await titles("project")]).toEqual([
    ["t0", "t1", "t2"],
    ["t3", "t4"],
  ]);
});

test("a conflict carries the current memory under the names of the wire", async () => {
  const { api } = await tempServer();
  await api("POST", "/api/observations", note);
  const { body } = await api("PATCH", "/api/observations/1", { title: "x", expected_revision: 7 });
  expect(body.current).toMatchObject({ project: "s", scope: "project", source: "manual" });
});
