import { expect, test } from "vitest";
import { tempCortex } from "../../test/support/home.js";
import { appendRedacted, appendSources } from "./sources.js";

test("a source that was stored with less masked can be sent again", async () => {
  const { ledger } = await tempCortex();
  const source = { source_id: "one", content: "run it with DB_PASS=tr0ub4dor-3x" };
  await ledger.write("shop", (write) => appendRedacted(write, [source]));

  expect(await appendSources(ledger, "shop", [source])).toEqual({ added: 0, existing: 1 });
  await expect(appendSources(ledger, "shop", [{ ...source, content: "other" }])).rejects.toThrow("other content");
});
