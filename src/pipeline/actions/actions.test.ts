import { expect, test } from "vitest";
import { describeAction } from "../../memory/actions.js";
import { syncedActionSchema } from "../../model/action.js";
import { lineFingerprint } from "../../text/fingerprint.js";
import { actionsOf } from "./actions.js";

function actions(call, result = {}) {
  const event = { call: { id: "1", name: "tool", args: {}, ...call }, output: "", failed: false, ...result };
  const made = actionsOf(event, { cwd: "/example/shop/src", root: "/example/shop" })?.actions ?? [];
  for (const action of made) expect(syncedActionSchema.parse(action)).toEqual(action);
  return made;
}
const ran = (command, result) => actions({ kind: "shell", command }, result);
const changed = (change) => actions({ kind: "change", changes: [{ op: "modify", ...change }] })[0];

test.each([
  "cat > a.py <<'EOF'\nCONTENT\nEOF\npython a.py",
  "cat <<-END >a.py\n\tCONTENT\n\tEND",
  "cat > a.py <<EOF\nCONTENT",
  'bash -c "cat > a.py <<EOF\nCONTENT\nEOF"',
  "echo 'a; CONTENT' > a.py",
  'printf "CONTENT\\n" >>a.py && ls',
  "echo CONTENT | sudo tee a.py",
  'cat > a.py <<< "CONTENT"',
  `python -c "\nopen('a.py', 'w').write('''\n1\n2\nCONTENT\n''')"`,
  "curl -H 'Authorization: Bearer CONTENT123456789' localhost",
])("a command is kept without a file's content or a secret: %j", (command) => {
  const made = ran(command);
  expect(made.at(-1).command.slice(0, 4)).toBe(command.slice(0, 4));
  expect(JSON.stringify(made)).not.toContain("CONTENT");
});

test.each(["echo done >&2; npm test 2>&1 | tail -5", "echo $((1 << 2))\nls", 'pytest -k "a or b" > /dev/null'])(
  "any other is kept as typed: %j",
  (command) => expect(ran(command)).toMatchObject([{ command }]),
);

test.each([
  ["git mv a.ts ../lib/b.ts", ["moved src/a.ts to lib/b.ts"]],
  ["mv a.ts b.ts old", ["moved src/a.ts to src/old/a.ts", "moved src/b.ts to src/old/b.ts"]],
  ["cd .. && rm -f x.ts *.log", ["deleted x.ts"]],
  ["sed -i '' 's/a/b/' a.ts", ["edited src/a.ts"]],
  ["cat > /tmp/a.py <<EOF\ndef rate():\n  pass\nEOF", ["wrote /tmp/a.py: rate"]],
  ["sed -n 1,5p a.ts; git rm --cached a.ts; mv $A b.ts", []],
])("the edits of %j", (command, edits) => {
  expect(ran(command).slice(0, -1).map(describeAction)).toEqual(edits);
});

test("of a failed command line, only the edits before the failure count", () => {
  const made = ran("echo 1 > a.py && python a.py && rm a.py", { failed: true, exitCode: 1 });
  expect(made).toMatchObject([{ op: "write" }, { exit: 1, failed: true }]);
});

test("an error counts although a pipe hid the status, but not when a file is only shown", () => {
  const output = "KeyError: vat\ncat: b.log: No such file or directory";
  expect(ran("pytest | tail", { output, exitCode: 0 })).toMatchObject([{ exit: 0, errors: output.split("\n") }]);
  expect(ran("cat a.log b.log | tail", { output })).toMatchObject([{ errors: [output.split("\n")[1]] }]);
});

test("a commit is read from git's answer", () => {
  const output = "[fix/vat (root-commit) 0a1b2c3] Add the rate\n 1 file changed";
  expect(ran("git -c a=b commit -am x", { output })[0].commits).toEqual([{ id: "0a1b2c3", subject: "Add the rate" }]);
  expect(ran("cat notes", { output })[0].commits).toBeUndefined();
});

test("reads, refused calls and Cortex's own commands are no actions", () => {
  expect(actions({ kind: "read", path: "/example/shop/a" })).toEqual([]);
  expect(ran("rm a.ts", { failed: true, output: "Permission refused" })).toEqual([]);
  expect(actions({ kind: "change", changes: [{ path: "/a", op: "delete", edits: [] }] }, { failed: true })).toEqual([]);
  expect(ran("cortex forget 'my address'")).toEqual([]);
});

test("an edit has the fingerprints of the lines that changed, and the names around them", () => {
  const before = "class Cart {\n  total(): number {\n    if (empty) {\n      return 0;\n    }\n  }\n  size() {\n  }\n}";
  const after = before.replace("return 0;", "return 1;");
  expect(changed({ path: "/example/shop/src/cart.ts", edits: [{ before, after }] })).toEqual({
    kind: "edit",
    path: "src/cart.ts",
    op: "modify",
    symbols: ["Cart", "total"],
    added: [lineFingerprint("\treturn 1;")],
    removed: [lineFingerprint("return 0;")],
  });
});

test.each([
  ["a.go", "func (c *Cart) Total() int {"],
  ["a.rs", "pub(crate) async fn Total<T>(items: T) {"],
  ["a.java", "  public static List<Item> Total(int a) throws IOException {"],
  ["a.c", "static int *Total(void) {"],
  ["a.ts", "export const Total = (a) => a;"],
  ["a.py", "    async def Total(self):"],
])("a definition in %s", (path, after) => {
  expect(changed({ path: `/${path}`, edits: [{ before: "", after }] }).symbols).toEqual(["Total"]);
});
