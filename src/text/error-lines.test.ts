import fc from "fast-check";
import { expect, test } from "vitest";
import { errorLines } from "./error-lines.js";

/** Each line that starts with `!` states an error. The mark is not part of the output. */
const OUTPUTS = {
  python: `Traceback (most recent call last):
  File "a.py", line 3, in <module>
    raise ValueError("no rate")
!ValueError: no rate
Traceback (most recent call last):
  File "a.py", line 9, in <module>
!shop.models.OutOfStock: none left`,
  pytest: `tests/test_a.py::test_error_page PASSED
>       assert total() == 2
!E       assert 1 == 2
!E   ModuleNotFoundError: No module named 'yaml'
!FAILED tests/test_a.py::test_total - assert 1 == 2
!=== 1 failed, 4 passed in 0.1s ===`,
  node: `  throw new Error("boom");
!Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod'
    at packageResolve (node:internal/modules/esm/resolve:1:1)
!TypeError: Cannot read properties of undefined (reading 'id')
!npm error Missing script: "tset"
npm error A complete log of this run can be found in: /tmp/a.log`,
  typescript: `!src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.
!src/b.ts:1:1 - error TS2304: Cannot find name 'x'.
!  4:10  error  'y' is never used  no-unused-vars
  5:10  warning  Unexpected console statement`,
  vitest: ` ✓ reports an error: TypeError 3ms
! FAIL  src/a.test.ts > adds
!AssertionError: expected 1 to be 2
!      Tests  1 failed | 3 passed (4)`,
  jest: `!  ● cart › adds
!    expect(received).toBe(expected)
    Expected: 2`,
  go: `# example.com/shop
!./main.go:10:2: undefined: total
    a_test.go:5: only a log line
!--- FAIL: TestTotal (0.00s)
!    a_test.go:12: got 1, want 2
!panic: runtime error: index out of range [3] with length 3`,
  rust: `warning: unused variable: \`error\`
!error[E0308]: mismatched types
 --> src/main.rs:2:18
!thread 'main' panicked at src/main.rs:4:5:
!called \`Option::unwrap()\` on a \`None\` value
test result: ok. 3 passed; 0 failed`,
  java: `!Shop.java:3: error: cannot find symbol
!Exception in thread "main" java.lang.NullPointerException
\tat Shop.main(Shop.java:5)
!Caused by: java.io.IOException: closed
![ERROR] Failed to execute goal on project shop
[INFO] Tests run: 3, Failures: 0, Errors: 0`,
  c: `!a.c:1:10: fatal error: zlib.h: No such file or directory
a.c:4:3: warning: implicit declaration
!a.c:(.text+0x9): undefined reference to \`total'
!collect2: error: ld returned 1 exit status
!make: *** [Makefile:2: all] Error 1
!Segmentation fault (core dumped)`,
  shell: `!bash: line 1: pnpm: command not found
!sh: 1: tsc: not found
!cp: cannot stat 'a': No such file or directory
!fatal: not a git repository
!curl: (7) Failed to connect to localhost port 80`,
  "source code": `except ValueError as error:
  error: string;
  Error: ErrorPage,
  error: null,
  onError: (error) => log(error),
src/a.ts:12:  throw new TypeError("bad");
Found 0 errors.`,
};

test.each(Object.entries(OUTPUTS))("%s", (_name, marked) => {
  const expected = marked
    .split("\n")
    .flatMap((line) => (line.startsWith("!") ? line.slice(1).replace(/^E +/, "").trim() : []));
  const output = marked.replace(/^!/gm, "");
  expect(errorLines(output)).toEqual(expected);
  expect(errorLines(output.replace(/.+/g, "\x1b[31m$&\x1b[0m").replaceAll("\n", "\r\n"))).toEqual(expected);
});

test("a looser match counts only when the command is known to have failed", () => {
  const output = "Reading the settings\nCould not reach the registry\n";
  expect(errorLines(output)).toEqual([]);
  expect(errorLines(output, { failed: true })).toEqual(["Could not reach the registry"]);
});

test("of many errors the first and the last causes are kept, before any verdict", () => {
  const output = Array.from({ length: 50 }, (_, index) => `FAIL: test_${index}\nKeyError: ${index}`).join("\n");
  expect(errorLines(output, { count: 4 })).toEqual(["KeyError: 0", "KeyError: 1", "KeyError: 48", "KeyError: 49"]);
});

test("secrets and private spans stay out, wherever they stand", () => {
  const line = fc.constantFrom(
    "ok",
    "KeyError: a",
    "error: password=hunter2222",
    "<private>\nTypeError: hunter2222\n</private>",
  );
  fc.assert(
    fc.property(
      fc.array(
        fc.oneof(
          line,
          fc.string().map((text) => text.replaceAll("<", "")),
        ),
      ),
      fc.boolean(),
      (lines, failed) => {
        const found = errorLines(lines.join("\n"), { failed });
        expect(found.length).toBeLessThanOrEqual(8);
        expect(found.join()).not.toContain("hunter2222");
      },
    ),
    { seed: 1 },
  );
});
