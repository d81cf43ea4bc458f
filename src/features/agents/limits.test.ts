import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentRig, change, shell, task, tool } from "../../../test/support/agents.js";

const lines = (text) => text.trim().split("\n");

async function refusals(rig, session, calls) {
  const refused = [];
  for (const call of calls) {
    const { block } = await rig.send("PreToolUse", { call: typeof call === "string" ? shell(call) : call }, session);
    if (block) refused.push(call);
  }
  return refused;
}

const READING = lines(`
ls -la src/*.ts ~ && cat README.md | head -n 20
grep -rn "a > b" . 2>/dev/null | sort -u | uniq -c | wc -l
cd src; git --no-pager log --oneline -5 -- "*.ts" 2>&1
git -C src diff --stat HEAD~1; git branch --show-current; git stash list
find . -name '*.ts' -not -path './node_modules/*' -exec grep -l x {} +
find . -type f | xargs -0 -n 5 wc -l
sed -n '1,20p;/x/,+3p' src/a.ts
rg --pretty -n foo src/*.ts
if [ -f a ]; then cat "$HOME/a" $(git ls-files); fi
LC_ALL=C timeout 5 ls; diff <(ls a) <(ls b)
ls | xargs -I {} cat {}`);

const WRITING = lines(`
echo > x.ts
echo a >> x.ts
ls &> x.ts
{ ls; } > x.ts
> x.ts
ls > $OUT
cat a | tee x.ts
touch x.ts
mkdir src/new
cp .sisyphus/plans/a.md x.ts
ls; rm x.ts
echo $(touch x.ts)
cat <(touch x.ts)
bash -c 'ls'
env ls
./ls
$RUN x
PATH=. ls
GIT_EXTERNAL_DIFF=./x git diff
python3 -c 'open("x.ts","w")'
awk '{print > "x.ts"}' a
sed -i s/a/b/ x.ts
sed -n 1p -i x.ts
sed -n 'w x.ts' a
sort -uo x.ts a
sort --out=x.ts a
sort *
uniq a x.ts
uniq - x.ts
tree -o x.ts
find . -delete
find . -fprint x.ts
find . -exec rm {} +
ls | xargs rm
ls | xargs sort
rg --pre ./x a
git checkout .
git stash
git branch new
git diff --output=x.ts
git -c core.pager=./x log
git grep -O./x a
printf -v PATH .
for PATH in .; do ls; done
[[ 1 -eq 1 ]]
echo 'unclosed
npm install
npm run format
npm test -- -u
npm run lint -- --fix
npm run lint:fix
npx biome check --write .
npx biome format .
make test install
git reset --hard`);

const CHECKING = [
  "npm test",
  "CI=1 npx vitest run src/a.test.ts 2>&1 | tail -20",
  "cargo test",
  "python -m pytest -q",
  "git add -A && git commit -m 'Add a'",
  "just ci --all",
];

test.each(["prometheus", "explore", "oracle"])("%s runs only commands that read", async (agent) => {
  const rig = await agentRig();
  expect(await refusals(rig, { agent }, [...READING, ...WRITING, ...CHECKING])).toEqual([...WRITING, ...CHECKING]);
});

test("a read-only agent runs everyday reads, but not their writing forms", async () => {
  const cases = JSON.parse(readFileSync(new URL("../rules/cases.json", import.meta.url), "utf8"));
  const rig = await agentRig({ files: { "odd/--pre=x.ts": "" } });
  const allowed = [
    ...cases.read_only_agent_allows,
    "awk -F: '$3 > 9 { print $1 }' a",
    "sed -e 's|a|b|g' -e '/^#/d' a",
    "git branch -a --merged main; git tag -l 'v*'; git config user.name",
    "git log $(git describe --tags --abbrev=0)..HEAD",
  ];
  const refused = [
    ...cases.read_only_agent_refuses,
    ...lines(`
awk 'BEGIN { system("touch x") }'
awk '{ print "}" | "sh" }' a
awk -f x.awk a
sed 's/a/b/w x' a
sed 's/a/b/e' a
sed -e p -e 'w x' a
fd -x rm
git config user.name x
git config --unset user.name
git tag v1
git tag -a v1
git branch -D --merged x
git reflog expire --all
git remote add a b
git stash show --output=x
git diff $(git rev-parse --output=x)
git diff $(cat a)
echo --pre=x | xargs rg a
cd odd && rg a *.ts
node -e 1`),
  ];
  expect(await refusals(rig, { agent: "explore" }, [...allowed, ...refused])).toEqual(refused);
});

test("the executor may also check and commit, and run what the user has added", async () => {
  const rig = await agentRig({ config: { delegation: { allowed_commands: ["just ci"] } } });
  expect(await refusals(rig, { agent: "atlas" }, [...READING, ...CHECKING, ...WRITING, "just cipher"])).toEqual([
    ...WRITING,
    "just cipher",
  ]);
});

test("other agents, and a role that is disabled, have no limits", async () => {
  const rig = await agentRig({ config: { disabled_agents: ["oracle"] } });
  for (const agent of [undefined, "build", "sisyphus", "sisyphus-junior", "oracle"]) {
    expect(await refusals(rig, { agent }, ["echo > x.ts", change(join(rig.root, "x.ts"))])).toEqual([]);
  }
});

test.each(["prometheus", "atlas"])("%s writes only Markdown that really is under .sisyphus", async (agent) => {
  const rig = await agentRig({ files: { "src/a.ts": "", ".sisyphus/plans/a.md": "" } });
  const at = (path) => `${rig.root}/${path}`;
  symlinkSync(at("src/a.ts"), at(".sisyphus/plans/link.md"));
  symlinkSync(at("src"), at(".sisyphus/code"));
  const allowed = [
    change(at(".sisyphus/plans/new.md")),
    change(at(".sisyphus/drafts/x/Y.MD")),
    "mkdir -p .sisyphus/plans && cat > .sisyphus/plans/b.md <<'EOF'\n- [ ] $(rm x)\nEOF",
  ];
  const refused = [
    ...[
      "README.md",
      ".sisyphus/x.ts",
      ".sisyphus/../x.md",
      ".sisyphus-x/a.md",
      "src/.sisyphus/a.md",
      ".sisyphus/rules/a.md",
      ".sisyphus/plans/link.md",
      ".sisyphus/code/a.md",
    ].map((path) => change(at(path))),
    change(at(".sisyphus/plans/a.md"), { movedTo: at("a.md") }),
    { ...change(""), changes: [] },
    "cat > .sisyphus/plans/b.md <<EOF\n$(rm x)\nEOF",
    "cd src && echo > .sisyphus/plans/b.md",
    { kind: "other", id: "c", name: "Monitor", args: { command: "touch x" } },
    { ...shell("ls"), name: "PowerShell" },
  ];
  expect(await refusals(rig, { agent }, [...allowed, ...refused])).toEqual(refused);
  expect(await refusals(rig, { agent: "explore" }, allowed)).toEqual(allowed);
});

test("a .sisyphus that links to the code opens nothing", async () => {
  const rig = await agentRig();
  mkdirSync(join(rig.root, "docs"));
  symlinkSync("docs", join(rig.root, ".sisyphus"));
  const { block } = await rig.send(
    "PreToolUse",
    { call: change(join(rig.root, ".sisyphus/a.md")) },
    { agent: "prometheus" },
  );
  expect(block.reason).toContain("prometheus may not change");
});

test("the planner delegates only to readers, and sub-agents to nobody", async () => {
  const rig = await agentRig();
  const readers = [task("explore"), task("oracle"), task("Explore")];
  const writers = [
    task("sisyphus-junior"),
    task("general-purpose"),
    task(undefined),
    tool("Workflow", { script: "" }),
    task("explore", { args: { category: "quick" } }),
  ];
  expect(await refusals(rig, { agent: "prometheus" }, [...readers, ...writers])).toEqual(writers);
  for (const agent of ["sisyphus-junior", "sisyphus-junior-quick", "oracle"]) {
    expect(await refusals(rig, { agent, subagent: "w" }, readers)).toEqual(readers);
  }
});
