import fc from "fast-check";
import { expect, it } from "vitest";
import { parseLoop } from "./loop-arguments.js";

it.each([
  ["fix it", { task: "fix it", promise: "DONE", max: undefined, reset: false }],
  ["--max-iterations 3 fix the user's --verbose flag", { task: "fix the user's --verbose flag", max: 3 }],
  ["“fix it” --completion-promise='A B' --strategy=reset", { task: "fix it", promise: "A B", reset: true }],
  ['"a" and "b"', { task: '"a" and "b"' }],
])("reads %s", (args, request) => expect(parseLoop(args)).toMatchObject(request));

it.each(["--max-iterations=0", "--max-iterations=ten", "--max-iterations", "--strategy=fast", "--completion-promise="])(
  "names the fault in %s",
  (option) => expect(parseLoop(`x ${option}`)).toContain(option.split("=")[0]),
);

it("takes a quoted task as it is", () => {
  const task = fc.array(fc.oneof(fc.stringMatching(/^[^"\s]+$/), fc.constant("--strategy=x")), { minLength: 1 });
  fc.assert(
    fc.property(task, (words) => {
      expect(parseLoop(`"${words.join(" ")}" --max-iterations=2`)).toMatchObject({ task: words.join(" "), max: 2 });
    }),
  );
});
