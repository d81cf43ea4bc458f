import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { citationSchema } from "../../model/citation.js";
import { checkCitations } from "./check.js";
import { citeCode } from "./cite.js";

const HEAD = 'import { sleep } from "./time.js";\n\n';
const BODY = `export async function retry(task, attempts) {
  const delay = Math.min(attempts * 250, 4000);
  await sleep(delay);
  return task("first try");
}
`;
const TAIL = "\nexport function unrelated() {\n  return process.pid;\n}\n";
const FILE = HEAD + BODY + TAIL;

let outer: string;
let root: string;

function write(path, text) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t.invalid", ...args], { cwd: root });
const move = (from, to) => renameSync(join(root, from), join(root, to));

function cite(spec = "src/retry.js:3-7") {
  const citations = citeCode(root, [spec]);
  return () => checkCitations(root, citations);
}

beforeEach(() => {
  outer = mkdtempSync(join(tmpdir(), "cortex-citations-"));
  root = join(outer, "project");
  write("src/retry.js", FILE);
});
afterEach(() => {
  vi.useRealTimers();
  rmSync(outer, { recursive: true });
});

describe("citing", () => {
  test("takes a range in the ways that people type one", () => {
    const expected = citeCode(root, ["src/retry.js:3-7"]);
    expect(expected).toMatchObject([{ path: "src/retry.js", from: 3, to: 7 }]);
    const typed = ["./src/retry.js:3-7", `${root}/src/retry.js:3-7`, "src/retry.js#L3-L7", " src/retry.js:L3-7 "];
    expect(citeCode(root, typed)).toEqual(expected);
    expect(citeCode(root, ["retry.js:3-7"], join(root, "src"))).toEqual(expected);
    expect(citeCode(root, ["src/retry.js:4"])).toMatchObject([{ from: 4, to: 4 }]);
  });

  test("stores the real path when the project or the file is reached by a link", () => {
    symlinkSync(root, join(outer, "link"));
    symlinkSync("src/retry.js", join(root, "alias.js"));
    expect(citeCode(join(outer, "link"), ["alias.js:3"])[0].path).toBe("src/retry.js");
  });

  test.each([
    ["src/retry.js", "write PATH:FROM-TO"],
    ["src/retry.js:3-", "write PATH:FROM-TO"],
    ["src/retry.js:0-2", "counted from 1"],
    ["src/retry.js:7-3", "ends before it starts"],
    ["src/retry.js:3-12", "has 11 lines"],
    ["src/retry.js:2", "only white space"],
    ["src/gone.js:1", "no such file"],
    ["src:1", "not a regular file"],
    ["logo.png:1", "binary"],
    ["huge.txt:1", "larger than 2 MiB"],
    ["../beside.js:1", "outside the project"],
    ["link.js:1", "outside the project"],
    ["up/beside.js:1", "outside the project"],
  ])("refuses %s", (spec, reason) => {
    write("logo.png", Buffer.from([0x89, 0x50, 0, 0]));
    write("huge.txt", "x".repeat(3 << 20));
    write("../beside.js", FILE);
    symlinkSync("../beside.js", join(root, "link.js"));
    symlinkSync("..", join(root, "up"));
    expect(() => citeCode(root, [spec])).toThrow(
      expect.objectContaining({ code: "validation", message: expect.stringContaining(reason) }),
    );
  });

  test("an anchor holds no code, and is small however much it covers", () => {
    write("big.js", Array.from({ length: 5000 }, (_, n) => `const password${n} = "swordfish";`).join("\n"));
    const [citation] = citeCode(root, ["big.js:1-5000"]);
    expect(citationSchema.parse(citation).anchor).not.toMatch(/password|swordfish/);
    expect(citation.anchor.length).toBeLessThan(600);
  });
});

describe("checking the cited file", () => {
  test.each([
    ["untouched", FILE, "fresh"],
    ["moved down", `// a\n// b\n${FILE}`, "fresh"],
    ["moved past its neighbour", HEAD + TAIL + BODY, "fresh"],
    ["re-indented", FILE.replace(/^ */gm, (indent) => `\t${"\t".repeat(indent.length)}`), "fresh"],
    ["saved with a byte order mark and CRLF", `\uFEFF${FILE.replaceAll("\n", "\r\n")}`, "fresh"],
    ["given a blank line", FILE.replace("  await", "\n  await"), "fresh"],
    ["beside a change", FILE.replace("pid", "ppid"), "fresh"],
    ["under another name", FILE.replace("retry", "tryAgain"), "fresh"],
    ["with its variables renamed", FILE.replaceAll("delay", "pause").replaceAll("task", "job"), "fresh"],
    ["with half a rename", FILE.replace("delay", "pause"), "stale"],
    ["with its parameters swapped", FILE.replace("task, attempts", "attempts, task"), "stale"],
    ["calling another method", FILE.replace("Math.min", "Math.max"), "stale"],
    ["calling another function", FILE.replaceAll("sleep", "spin"), "stale"],
    ["with another number", FILE.replace("250", "500"), "stale"],
    ["with another string", FILE.replace("first try", "firsttry"), "stale"],
    ["with a line more", FILE.replace("  await", "  log();\n  await"), "stale"],
    ["rewritten in place", `${HEAD}const again = (f) => f();\n${TAIL}`, "stale"],
    ["deleted", HEAD + TAIL, "missing"],
    ["overwritten", "export const other = 1;\n", "missing"],
    ["emptied", "", "missing"],
  ])("code that is %s", async (_, text, expected) => {
    const check = cite();
    write("src/retry.js", text);
    expect(await check()).toBe(expected);
  });

  test("a revert heals, also once verdicts are cached", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
    const check = cite();
    expect(await check()).toBe("fresh");
    write("src/retry.js", FILE.replace("250", "2500"));
    expect([await check(), await check()]).toEqual(["stale", "stale"]);
    rmSync(join(root, "src/retry.js"));
    expect(await check()).toBe("missing");
    write("src/retry.js", FILE);
    expect(await check()).toBe("fresh");
  });

  test("one changed line is stale, also when it is the whole file", async () => {
    write("limit.js", "export const LIMIT = 3;");
    const check = cite("limit.js:1");
    write("limit.js", "export const LIMIT = 5;");
    expect(await check()).toBe("stale");
  });

  test("a twin does not stand in for the cited line", async () => {
    const text = (a, b) =>
      `function a() {\n  open();\n  return ${a};\n}\nfunction b() {\n  shut();\n  return ${b};\n}\n`;
    write("twins.js", text(true, true));
    const check = cite("twins.js:3");
    write("twins.js", text(false, true));
    expect(await check()).toBe("stale");
    write("twins.js", text(true, false));
    expect(await check()).toBe("fresh");
  });

  test("a sibling of the same shape is no rename", async () => {
    write("limits.js", "const READS = 3;\nconst WRITES = 3;\n");
    const check = cite("limits.js:1");
    write("limits.js", "const READS = 4;\nconst WRITES = 3;\n");
    expect(await check()).toBe("stale");
  });

  test("in Python, indentation may be shifted or scaled but not restructured", async () => {
    write("sum.py", "for row in rows:\n  total += row\n  save(total)\n");
    const check = cite("sum.py:1-3");
    write("sum.py", "if rows:\n    for row in rows:\n        total += row\n        save(total)\n");
    expect(await check()).toBe("fresh");
    write("sum.py", "for row in rows:\n  total += row\nsave(total)\n");
    expect(await check()).toBe("stale");
  });

  test("several citations are as bad as the worst", async () => {
    write("other.js", BODY.replaceAll("a", "o"));
    const citations = citeCode(root, ["src/retry.js:1", "src/retry.js:3-7", "other.js:1-5"]);
    write("src/retry.js", FILE.replace("250", "500"));
    expect(await checkCitations(root, citations)).toBe("stale");
    write("other.js", "");
    expect(await checkCitations(root, citations)).toBe("missing");
  });

  test("any lines stay fresh under new surroundings and indentation, and not under an edit", async () => {
    const lines = fc.array(fc.stringMatching(/^[a-c(){};=]{1,4}$/), { minLength: 1, maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(lines, lines, fc.nat(), async (cited, around, edited) => {
        write("any.txt", cited.join("\n"));
        const check = cite(`any.txt:1-${cited.length}`);
        write("any.txt", [...around, ...cited, ...around].join("\r\n\t"));
        expect(await check()).toBe("fresh");
        write("any.txt", cited.with(edited % cited.length, "edited").join("\n"));
        expect(await check()).not.toBe("fresh");
      }),
      { numRuns: 30 },
    );
  });
});

describe.each(["git", "a plain folder"])("following code in %s", (kind) => {
  beforeEach(() => {
    if (kind !== "git") return;
    write(".gitignore", "dist\n");
    git("init", "-q");
    git("add", "-A");
    git("commit", "-qm", "start");
  });

  test("through renames of its file, an edit and a revert", async () => {
    const check = cite();
    const short = cite("src/retry.js:5");
    move("src/retry.js", "src/again.ts");
    expect([await check(), await short()]).toEqual(["fresh", "fresh"]);
    move("src", "lib");
    if (kind === "git") {
      git("add", "-A");
      git("commit", "-qm", "move");
    }
    expect(await check()).toBe("fresh");
    write("lib/again.ts", FILE.replace("250", "500"));
    expect(await check()).toBe("stale");
    write("lib/again.ts", FILE.replace("retry", "again"));
    expect(await check()).toBe("fresh");
  });

  test("into another file, even after it was found missing", async () => {
    const check = cite();
    write("src/retry.js", HEAD + TAIL);
    expect(await check()).toBe("missing");
    write("lib/net.js", `const port = 80;\n${BODY}`);
    expect(await check()).toBe("fresh");
  });

  test("not into a copy, build output or a chance match", async () => {
    const check = cite();
    const short = cite("src/retry.js:5");
    write("dist/retry.js", FILE);
    write("src/copy.js", BODY);
    write("src/retry.js", FILE.replace("250", "500"));
    expect(await check()).toBe("stale");
    write("src/copy.js", "start();\nawait sleep(delay);\nstop();\n");
    rmSync(join(root, "src/retry.js"));
    expect([await check(), await short()]).toEqual(["missing", "missing"]);
  });

  test("one line when it moves, but not when it is edited and another file has the same", async () => {
    const line = "export const DEFAULT_TIMEOUT = 3000;\n";
    write("src/a.js", HEAD + line + TAIL);
    write("src/b.js", line);
    const check = cite("src/a.js:3");
    write("src/a.js", HEAD + line.replace("3000", "5000") + TAIL);
    expect(await check()).toBe("stale");
    write("src/a.js", `${HEAD}export { DEFAULT_TIMEOUT } from "./b.js";\n${TAIL}`);
    expect(await check()).toBe("fresh");
  });

  test("never out of the project", async () => {
    const [citation] = citeCode(root, ["src/retry.js:3-7"]);
    move("src/retry.js", "../retry.js");
    symlinkSync("../../retry.js", join(root, "src/retry.js"));
    symlinkSync("../retry.js", join(root, "link.js"));
    symlinkSync("..", join(root, "up"));
    for (const path of ["src/retry.js", "../retry.js", join(outer, "retry.js"), "up/retry.js", "a\0b"]) {
      expect(await checkCitations(root, [{ ...citation, path }])).toBe("missing");
    }
  });
});

test("a large project is listed again as soon as the code is seen to move", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
  for (let n = 0; n < 400; n++) write(`many/${n}.js`, `use(${n});`);
  const check = cite();
  for (const [from, to] of [
    ["src/retry.js", "many/a.js"],
    ["many/a.js", "many/b.js"],
  ]) {
    move(from, to);
    await expect.poll(check, { timeout: 20_000 }).toBe("fresh");
  }
  rmSync(join(root, "many/b.js"));
  expect(await check()).toBe("missing");
}, 60_000);

describe("stored anchors", () => {
  // Written by the first release. If this fails, fix the code: users' memories hold anchors like it.
  const anchor =
    '{"v":1,"size":5,"nested":false,"first":670084916,"digest":"BcVckH_ZQGz","distinctive":true,"before":[1647995603,0],"after":[3333533961,1638252894,4161554600],"copies":1,"rival":0,"lines":[670084916,3421711999,3533052033,3583329649],"words":[18561,20177,21865,26191,41463,44061,51599,55929,56331,60948,62536],"shape":{"first":3084418327,"digest":"D6_GJuUe6Hm"}}';
  const check = (stored) => checkCitations(root, [{ path: "src/retry.js", from: 3, to: 7, anchor: stored }]);

  test("format 1 is still understood", async () => {
    expect(await check(anchor)).toBe("fresh");
    write("src/retry.js", FILE.replace("retry", "again"));
    expect(await check(anchor)).toBe("fresh");
    write("src/retry.js", FILE.replace("250", "500"));
    expect(await check(anchor)).toBe("stale");
  });

  test.each(["", "null", '{"v":2}'])("one that cannot be read, %j, vouches for nothing", async (stored) => {
    expect(await check(stored)).toBe("stale");
  });
});
