// Checks that the ranking weights are not fitted to LoCoMo's rows. Each weight is dropped, halved and doubled in turn;
// the variant that does best on all conversations but one is then scored on that one, beside the shipped weights.
// Usage: npx tsx bench/recall-holdout.ts DATA_FOLDER
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { appendSources } from "../src/memory/sources.js";
import { WEIGHTS } from "../src/recall/rank.js";
import { openCortex } from "../src/runtime/cortex.js";
import { locomo } from "./recall/data.js";
import { mean } from "./recall/report.js";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: npx tsx bench/recall-holdout.ts DATA_FOLDER");
const corpora = locomo(folder);
const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
const { ledger, recall, close } = await openCortex({ HOME: home, CORTEX_HOME: home });

/** Keyword recall@10 of each question, by conversation. */
async function measure(name: string): Promise<{ name: string; shares: number[][] }> {
  const shares = corpora.map((): number[] => []);
  for (const [index, { name: scope_id, questions }] of corpora.entries()) {
    for (const { text, relevant } of questions) {
      const { hits } = await recall.search(ledger, { scope_id, query: text });
      shares[index]?.push(hits.filter(({ source_id = "" }) => relevant.includes(source_id)).length / relevant.length);
    }
  }
  console.log(`${name}: recall@10 ${mean(shares.flat()).toFixed(3)}`);
  return { name, shares };
}

try {
  for (const { name, sources } of corpora) await appendSources(ledger, name, sources);
  const variants = [await measure("shipped")];
  // The others play no part in keyword mode on sources, or only reorder the first ten.
  for (const signal of ["session", "author", "date", "time", "substance"] as const) {
    const shipped = WEIGHTS[signal];
    for (const factor of [0, 0.5, 2]) {
      Object.assign(WEIGHTS, { [signal]: shipped * factor });
      variants.push(await measure(`${signal} × ${factor}`));
    }
    Object.assign(WEIGHTS, { [signal]: shipped });
  }
  const heldOut = corpora.flatMap(({ name }, out) => {
    const onTheRest = ({ shares }: { shares: number[][] }): number => mean(shares.toSpliced(out, 1).flat());
    const best = variants.reduce((a, b) => (onTheRest(b) > onTheRest(a) ? b : a));
    console.log(`without ${name}, the best is ${best.name}`);
    return best.shares[out] ?? [];
  });
  console.log(`recall@10 on the conversations left out: ${mean(heldOut).toFixed(3)}`);
} finally {
  await close();
  rmSync(home, { recursive: true, force: true });
}
