import { expect, test } from "vitest";
import { tempCli } from "./support/cli.js";

/** The names that users know from oh-my-openagent, and have in their `disabled_hooks`. */
const TIERS = {
  core: `
    agent-usage-reminder anthropic-context-window-limit-recovery anthropic-effort auto-update-checker
    bash-file-read-guard claude-code-hooks comment-checker context-injector context-window-monitor
    delegate-task-retry directory-agents-injector directory-readme-injector edit-error-recovery
    empty-task-response-detector hashline-read-enhancer interactive-bash-session json-error-recovery
    keyword-detector legacy-plugin-toast model-fallback no-hephaestus-non-gpt no-sisyphus-gpt non-interactive-env
    preemptive-compaction prometheus-md-only question-label-truncator ralph-loop read-image-resizer rules-injector
    runtime-fallback session-notification session-recovery sisyphus-junior-notepad start-work task-resume-info
    tasks-todowrite-disabler think-mode thinking-block-validator todo-description-override tool-output-truncator
    tool-pair-validator webfetch-redirect-guard write-existing-file-guard`,
  continuation: `
    atlas background-notification compaction-context-injector compaction-todo-preserver stop-continuation-guard
    todo-continuation-enforcer unstable-agent-babysitter`,
  skill: `
    auto-slash-command category-skill-reminder`,
};

test("hooks list has the 52 hooks in their tiers, and each runs on a host", async () => {
  const listed = await tempCli().json(["hooks", "list"]);
  const expected = Object.entries(TIERS).flatMap(([tier, names]) =>
    names
      .trim()
      .split(/\s+/)
      .map((name) => `${tier} ${name}`),
  );
  expect(expected).toHaveLength(52);
  const inTiers = listed.filter(({ tier }) => tier in TIERS);
  expect(inTiers.map(({ tier, name }) => `${tier} ${name}`).sort()).toEqual(
    [...expected, "core hashline-edit-diff-enhancer"].sort(),
  );
  // A hook is listed for a host only if that sends its events and applies the effects that it needs.
  expect(listed.filter(({ hosts }) => hosts.length === 0)).toEqual([]);

  const fallback = listed.find(({ name }) => name === "runtime-fallback");
  expect(fallback.limits).toMatchObject({
    "claude-code": expect.stringContaining("mod"),
    opencode: expect.stringContaining("no status"),
  });
  expect(fallback.unsupported).toHaveProperty("codex");
}, 30_000);
