import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { webfetchRedirectGuard } from "./webfetch-redirect-guard.js";

async function following() {
  const { after, call } = await toolRig([webfetchRedirectGuard]);
  const fetched = (page, result) => after(call("fetch", { kind: "fetch", url: `https://${page}.example/` }), result);
  const hop = (from, to) =>
    fetched(from, {
      output: `REDIRECT DETECTED: elsewhere.\n\nOriginal URL: x\nRedirect URL (unverified): https://${to}.example/\n`,
    });
  return { fetched, hop };
}

test("allows ten hops and ends the eleventh", async () => {
  const { hop } = await following();
  for (let at = 0; at < 10; at++) expect(await hop(at, at + 1)).toEqual({});
  expect((await hop(10, 11)).replaceOutput.output).toContain("https://0.example/ redirects more than 10 times");
});

test("ends a loop, but not two separate fetches of one page", async () => {
  const { hop } = await following();
  await hop("a", "b");
  expect(await hop("a", "b")).toEqual({});
  expect((await hop("b", "a")).replaceOutput.output).toContain("in a loop");
});

test("explains a host's own failure to follow", async () => {
  const { fetched } = await following();
  expect((await fetched("a", { failed: true, output: "Too many redirects" })).inject.text).toContain("without end");
  expect(await fetched("a", { failed: true, output: "404" })).toEqual({});
  expect(await fetched("a", { output: "Too many redirects: a guide" })).toEqual({});
});
