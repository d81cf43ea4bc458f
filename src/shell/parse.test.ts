import fc from "fast-check";
import { expect, test } from "vitest";
import { tempRepo } from "../../test/support/home.js";
import { parseShell, pathOf } from "./parse.js";

const commands = (text, cwd = "/p") => parseShell(text, cwd).commands;
const programs = (text) => commands(text).map(({ program }) => program);

test.each([
  ["cd x && npm i", ["cd", "npm"]],
  ["echo npm # npm i", ["echo"]],
  ["a; b | c || (d) & e", ["a", "b", "c", "d", "e"]],
  ['echo "$(npm i)" `b` <(c) $((1 + $(d)))', ["npm", "b", "c", "d", "echo"]],
  ["cat <<EOF\nnpm i\n$(b)\nEOF", ["b", "cat"]],
  ["cat <<'EOF'\n$(b)\nEOF", ["cat"]],
  ["if a; then b; else for x in $(c); do d; done; fi", ["a", "b", "c", "d"]],
  ["/usr/bin/n'p'\\m i", ["npm"]],
  ["$TOOL i", [undefined]],
  ["[ -f x ] && A=$(b)", ["[", "b", ""]],
  ["sudo -Eu me env -u X A=1 timeout -s KILL 5 nice -n 3 npm i", ["sudo", "env", "timeout", "nice", "npm"]],
  ["bash -euo pipefail -lc 'a && sh -c \"b\"'", ["bash", "a", "sh", "b"]],
  ["sudo bash <<'EOF'\nnpm i\nEOF", ["sudo", "bash", "npm"]],
  ["ls | xargs -n1 rm; eval 'a; b'; env -S 'c d'", ["ls", "xargs", "rm", "eval", "a", "b", "env", "c"]],
  ["find . -exec rm {} \\; -o -execdir mv {} +", ["find", "rm", "mv"]],
  ["command -v npm; bash script.sh; constructor x", ["command", "bash", "constructor"]],
])("finds the programs of %j", (text, expected) => {
  expect(programs(text)).toEqual(expected);
  expect(parseShell(text, "/p").problem).toBeUndefined();
});

test("says which words are static", () => {
  const [{ argv }] = commands(`a 'b *' "c" $'d\\n' \\* $e "$f" *.ts {g,h} ~/i '~'`);
  expect(argv.filter((word) => word.static).map(({ text }) => text)).toEqual(["a", "b *", "c", "d\n", "*", "~"]);
  expect(commands("xargs rm")[1].argv.at(-1).static).toBe(false);
});

test("lists assignments and redirections, those of groups too", () => {
  const [command] = commands("A='1 2' b <in 2>&1 >>'out put' 2>/dev/null");
  expect(command.assignments).toEqual([{ name: "A", value: { text: "1 2", static: true } }]);
  const written = command.redirections.filter(({ writes }) => writes);
  expect(written.map(({ target }) => pathOf(target, command))).toEqual(["/p/out put", "/dev/null"]);
  expect(commands("{ a; } > f")).toMatchObject([
    { redirections: [{ writes: true }] },
    { program: "a", captured: true },
  ]);
  expect(commands("a | b 2>e; c $(d)").map(({ captured }) => captured)).toEqual([true, false, true, false]);
});

test.each([
  ["cd src && x", "/src"],
  ["cd src; cd ..; x", ""],
  ["cd src || exit; x", "/src"],
  ["cd new && x", "/new"],
  ["(cd src); cd src | a; x", ""],
  ["env -C src x", "/src"],
  ["sh -c 'cd src'; x", ""],
  ["cd missing; x", undefined],
  ["cd src || x", undefined],
  ["cd missing || cd src && x", undefined],
  ["a && cd src; x", undefined],
  ["if a; then cd src; fi; x", undefined],
  ["while a; do x; cd src; done", undefined],
  ["cd $D && x", undefined],
  ["cd - && x", undefined],
])("tracks the folder through %j", (text, folder) => {
  const root = tempRepo("https://example.com/a/b.git", { "src/a": "" });
  const { cwd } = commands(text, root).find(({ program }) => program === "x");
  expect(cwd).toBe(folder === undefined ? undefined : root + folder);
});

test.each(['echo "open', "if a; then", "a $(b |)", 'sh -c "$X"', "a | sh", "sh < f", `${"eval ".repeat(99)}a`])(
  "reports that it cannot see all of %j",
  (text) => expect(parseShell(text, "/p").problem).toBeDefined(),
);

test("refuses deep nesting and great length without throwing", () => {
  for (const text of ["$(".repeat(5000), "( ".repeat(5000), "a".repeat(2 ** 20 + 1)]) {
    expect(parseShell(text, "/p").problem).toBeDefined();
  }
});

test("quoted words come back as they were, also through sh -c", () => {
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => {
      const line = ["x", ...words.map(quote)].join(" ");
      const expected = ["x", ...words].map((text) => ({ text, static: true }));
      expect(commands(`sh -c ${quote(line)}`)[1].argv).toEqual(expected);
    }),
  );
});

test("never throws", () => {
  const pieces = fc.constantFrom(
    ..."a cd sh -c eval env $( ) ( { } ` ' \" <<E \n | && ; > \\ $(( [[ if".split(" "),
    " ",
  );
  fc.assert(fc.property(fc.array(pieces, { maxLength: 30 }), (parts) => Array.isArray(commands(parts.join("")))));
});
