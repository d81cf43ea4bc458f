import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { VERSION } from "../../config/package.js";
import { autoUpdateChecker } from "./auto-update-checker.js";

it.each([
  ["999.0.0", [`Cortex 999.0.0 is available; this is ${VERSION}.`]],
  ["999.0.0-beta.1", undefined],
  [VERSION, undefined],
])("asks once, and for %s says %j", async (version, notices) => {
  let asked = 0;
  const server = createServer((_request, response) => response.end(JSON.stringify({ version, asked: ++asked })));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const config = { update: { url: `http://127.0.0.1:${server.address().port}/` } };
  const { send, cortex } = await hookRig([autoUpdateChecker], { config });

  await send("SessionStart", { source: "startup" });
  const cache = join(
    cortex.paths.cacheDir,
    readdirSync(cortex.paths.cacheDir).find((name) => name.startsWith("update-")),
  );
  await vi.waitFor(() => expect(readFileSync(cache, "utf8")).toContain(version), 20_000);
  expect((await send("Stop", { reply: "" })).notify).toEqual(notices);
  expect(await send("Stop", { reply: "" })).toEqual({});
  expect(asked).toBe(1);
});

it("asks nobody without a URL", async () => {
  const fetched = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => fetched.mockRestore());
  await (await hookRig([autoUpdateChecker])).send("SessionStart", { source: "startup" });
  expect(fetched).not.toHaveBeenCalled();
});
