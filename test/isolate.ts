// Runs before every test file: nothing under test can reach the real home, and property tests are repeatable.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, vi } from "vitest";

for (const name of Object.keys(process.env)) {
  if (/^(CORTEX_(?!TEST_)|XDG_|CLAUDE|CODEX|OPENCODE|OPENCLAW|ANTHROPIC|OPENAI|GIT_)/.test(name))
    delete process.env[name];
}
const home = mkdtempSync(join(tmpdir(), "cortex-home-"));
process.env.HOME = home;
afterAll(() => {
  vi.useRealTimers();
  rmSync(home, { recursive: true, force: true });
});

fc.configureGlobal({ seed: 7438 });
