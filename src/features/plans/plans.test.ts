import { utimesSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempRepo } from "../../../test/support/home.js";
import { findPlans, parseTasks } from "./plans.js";

const marks = (text) =>
  parseTasks(text)
    .map(({ text, done }) => `${done ? "+" : "-"}${text}`)
    .join(" ");
const project = (plans) =>
  tempRepo(
    "https://example.com/org/repo.git",
    Object.fromEntries(Object.entries(plans).map(([name, text]) => [`.sisyphus/plans/${name}.md`, text])),
  );

test.each([
  ["any bullet and mark", "- [ ] a\n* [X] b\n+ [] c\n1. [x] d\n2) [~] e\n-[ x ] f\n- [✔️] g", "-a +b -c +d -e +f +g"],
  ["details below a task", "- [x] a\n  - [ ] detail\n\t- [ ] detail\n- [ ] b", "+a -b"],
  ["tasks below plain bullets", "- Phase 1\n  - [x] a\n    - [ ] detail\n- Phase 2\n    - [ ] b", "+a -b"],
  ["a stray space", "- [x] a\n - [ ] b\n  - [ ] c", "+a -b"],
  ["links", "- [x](https://example.com)\n- [a][ref]\n- [ ] real", "-real"],
  [
    "code and comments",
    "````\n```\n- [ ] no\n```\n````\n<!--\n- [ ] no\n-->\n<!-- - [ ] no -->\n```x```\n- [ ] a",
    "-a",
  ],
  [
    "the two sections",
    "- [ ] goal\n## TODOs\n- [x] 1. a\n### Wave 2\n- [ ] b\n## Notes\n- [ ] no\n## Final Verification Wave\n- [ ] F1. c",
    "+1. a -b -F1. c",
  ],
  ["a decorated heading", "- [ ] goal\n## 3. **To-dos**:\n- [ ] a", "-a"],
  [
    "headings that go on",
    "- [ ] goal\n## TODOs: phase 1\n- [ ] a\n## TODOs - phase 2\n- [ ] b\n## Final Verification Wave before merging\n- [ ] c",
    "-a -b -c",
  ],
  ["an empty section", "## TODOs\nsee below\n## Steps\n- [ ] a", "-a"],
  ["a title that only starts like a section", "# Todo app\n- [ ] a\n# Later\n- [ ] b", "-a -b"],
  ["no-break spaces", "## TODOs\n-\u00a0[\u00a0] a\n## Final\u00a0Verification\u00a0Wave\n- [ ] b", "-a -b"],
  ["other line ends", "## TODOs\r\n- [x] a\r- [ ] b\r\n", "+a -b"],
])("tasks are read with %s", (_name, text, expected) => expect(marks(text)).toBe(expected));

test("every top-level box is found whatever its text and details", () => {
  const box = fc.record({ text: fc.string().map((text) => text.trim()), done: fc.boolean() });
  fc.assert(
    fc.property(fc.array(box), fc.constantFrom("\n", "\r\n"), (tasks, end) => {
      const lines = tasks.flatMap(({ text, done }) => [`- [${done ? "x" : " "}] ${text}`, "  - [ ] detail", ""]);
      expect(parseTasks(lines.join(end))).toEqual(tasks);
    }),
  );
});

test("a plan is found by name, loosely or in part, and else the unfinished ones newest first", () => {
  const root = project({ auth: "\uFEFF- [ ] a", "auth-v2": "- [ ] a", "Dark Mode": "- [ ] a", old: "- [x] a" });
  for (const [time, name] of ["auth", "Dark Mode", "auth-v2"].entries())
    utimesSync(`${root}/.sisyphus/plans/${name}.md`, time, time);
  const found = (name) => findPlans(root, name).map((plan) => plan.name);
  expect(["auth", '"dark_mode"', "v2", "@.sisyphus/plans/auth.md", "au", ""].map(found)).toEqual([
    ["auth"],
    ["Dark Mode"],
    ["auth-v2"],
    ["auth"],
    ["auth-v2", "auth"],
    ["auth-v2", "Dark Mode", "auth"],
  ]);
});

test("a plan that cannot be run is refused with the cause", () => {
  const root = project({
    done: "- [x] a",
    prose: "Just words",
    huge: "- [ ] a\n".repeat(140_000),
  });
  writeFileSync(`${root}/.sisyphus/plans/wide.md`, "\uFEFF- [ ] a", "utf16le");
  expect(() => findPlans(root, "done")).toThrow("every box is already ticked in done");
  expect(() => findPlans(root, "prose")).toThrow("has no tasks");
  expect(() => findPlans(root, "huge")).toThrow("larger than 1 MiB");
  expect(() => findPlans(root, "wide")).toThrow("not UTF-8");
  expect(() => findPlans(root, "../../dome")).toThrow('did you mean "done"');
  expect(() => findPlans(project({}), "")).toThrow("there is no plan");
});
