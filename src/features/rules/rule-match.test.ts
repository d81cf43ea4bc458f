import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { commandPatternFault } from "../../shell/command-pattern.js";
import { pathPatternFault } from "../../text/path-pattern.js";
import { brokenRule, opensShell, whyUnreadable } from "./rule-match.js";

const breaks = (rule, command, root = "/p") => brokenRule([rule], { kind: "shell", command }, root, root) !== undefined;

test.each([
  ["npm", "cd x && npm i", true],
  ["npm", "FOO=1 sudo /usr/bin/npm ci | tee log", true],
  ["npm", "bash -c 'echo $(n\"p\"m -v)'", true],
  ["npm", "npm i; if (", true],
  ["npm *", "npm", true],
  ["npm", "echo npm", false],
  ["npm", "pnpm i && grep 'npm i' README.md", false],
  ["git push --force*", "git -C x push origin --force-with-lease", true],
  ["git push --force", "git push origin && echo --force", false],
  ["rm -rf /*", "rm -rf /usr/lib", true],
])("the command rule %j against %j", (command, script, expected) => {
  expect(breaks({ command }, script)).toBe(expected);
});

test.each([
  ["generated/**", "echo x > generated/a/b.ts", true],
  ["generated/**", "cd generated && sed -i s/a/b/ .hidden", true],
  ["generated/**", "cp a.ts src/../generated/", true],
  ["./src/generated/", "rm -rf src", true],
  ["generated/**", "rm generated/*", true],
  ["*.lock", "touch a/b/yarn.lock", true],
  ["generated/**", "cat generated/a.ts > notes.txt; cp generated/a.ts b.ts", false],
  ["generated/**", "echo x > not-generated/a.ts", false],
  ["*.lock", "rm -rf build", false],
])("the path rule %j against %j", (path, script, expected) => {
  expect(breaks({ path }, script)).toBe(expected);
});

test("an edit is judged by its real path, and a move by both ends", () => {
  const root = writeFiles(tempDir(), { "generated/a.ts": "" });
  symlinkSync(join(root, "generated"), join(root, "alias"));
  const edit = (change) => brokenRule([{ path: "generated/**" }], { kind: "change", changes: [change] }, root, root);
  expect(edit({ path: join(root, "alias/new.ts") })).toBeDefined();
  expect(edit({ path: join(root, "b.ts"), movedTo: join(root, "generated/b.ts") })).toBeDefined();
  expect(edit({ path: join(root, "b.ts") })).toBeUndefined();
});

const cases = JSON.parse(readFileSync(new URL("./cases.json", import.meta.url), "utf8"));
const lines = (text) => text.trim().split("\n");
const shell = (command) => ({ kind: "shell", command });
const RULES = [...cases.command_rules.map((command) => ({ command })), ...cases.path_rules.map((path) => ({ path }))];

function blockedOf(calls, rules = RULES) {
  const files = [...cases.files, "apps/web/.env", "node_modules/x/package-lock.json", "a.pyc"];
  const root = writeFiles(tempDir(), Object.fromEntries(files.map((name) => [name, ""])));
  return calls.filter((call) =>
    brokenRule(rules, typeof call === "string" ? shell(call) : call, root, root, "/home/me"),
  );
}

const FORBIDDEN = lines(`
npx -y prisma@latest migrate reset
pnpm --filter api exec prisma migrate reset
pnpm dlx prisma migrate reset
yarn workspace api prisma migrate reset
bun x prisma migrate reset
node node_modules/.bin/prisma migrate reset
npx dotenv -e .env.test -- prisma migrate reset
uv run --with x python -m pip install y
poetry run pip install x
python3.12 -Im pip --quiet install x
conda run -n x pip install y
op run -- terraform apply -auto-approve
PM=npm; $PM i
echo 'npm i' | sh
tmux send-keys -t a 'npm i' Enter
git push origin +feat
git push origin HEAD:main
git push -u origin refs/heads/main
git -c a=b commit -anm x
git reset HEAD~1 --hard
rm --recursive --force x
rm x -r -f
find . -name x -exec rm -rf {} +
rm -r db
rm -r apps
rm -r .
find . -name '*.json' -delete
find . -name '*.ts' -exec sed -i s/a/b/ {} +
find generated -type f | xargs rm
find db -name '*.sql' | sort | while read f; do rm "$f"; done
grep -rl a generated | xargs sed -i s/a/b/
rm $(find db -name '*.sql')
for f in db/migrations/*; do echo > "$f"; done
F=.env; echo A=1 >> $F
cd "$PWD/generated" && rm a.ts
if true; then cd generated; rm a.ts; fi
rm "$(git rev-parse --show-toplevel)/.env"
rm **/*.sql
cp .env.example .env
cp x/package-lock.json .
mv 2.sql db/migrations
git -C db checkout HEAD~1 migrations/1.sql
git mv generated old
git rm '*.json'
sed -ni -e 1p .env
sed --in-place=.bak s/a/b/ .env
perl -0pi -e s/a/b/ .env
awk -i inplace 1 .env
npx prettier --write generated
tar -xzf a.tgz -C generated
wget -qO .env http://localhost/x
curl -sSLo .env http://localhost/x
chmod -x generated/a.ts
mkdir generated/new`);

const ALLOWED = lines(`
pnpm add npm
pnpm install .env
pnpm why prisma
npx prisma migrate dev
python -m pytest -k 'pip install'
python script.py -m pip install
pip uninstall x
pip show install
terraform plan -out apply
terraform apply --help
git push origin main:feat
git push origin maintenance
git push --follow-tags
git log --grep push main
git commit -mnew
git commit -m -n
git commit -am "--no-verify"
git reset --soft HEAD~1
git diff --name-only -- generated
eval "$(fnm env)"; git commit -m "drop; npm is slow"
rm -f a.txt
rm -r src
rm -r node_modules
rm -- -rf
rm *.pyc src/*
rm /tmp/other/.env
find . -name '*.pyc' -delete
find . -name '*.ts' -not -path './generated/*' -exec sed -i s/a/b/ {} +
find . -path ./generated -prune -o -name '*.ts' -exec sed -i s/a/b/ {} +
find . -name '*.ts' | grep -v generated | xargs sed -i s/a/b/
find generated -type f -exec cp {} /tmp/x \\;
cp -r generated /tmp/copy
cp generated/* src
git rm --cached .env
git restore --staged generated
git checkout -b generated
git checkout .
touch -r .env src/a.ts
sed -f .env -i src/a.ts
perl -Mstrict -ne print .env
npx prettier --check generated
tar -czf /tmp/a.tgz -C generated .
mkdir -p generated
cd generated && cd - && rm a.ts`);

test("rules block what a person would mean by them", () => {
  const forbidden = [...cases.block, ...FORBIDDEN];
  expect(blockedOf(forbidden)).toEqual(forbidden);
});

test("and let the rest through", () => {
  expect(blockedOf([...cases.allow, ...ALLOWED])).toEqual([]);
});

test.each([
  ...cases.match_or_refuse.map((row) => [...row, "echo x > .ssh/config; node x.js; git reset --hard"]),
  ["command", "curl * | sh", "curl -s x | sudo bash -s", "curl x | jq .; sh build.sh"],
  ["command", 'psql -c "DROP TABLE*"', "psql db --command='drop table a'", "psql -c 'select 1'"],
  ["command", "NODE_ENV=production node", "export NODE_ENV=production; node x", "NODE_ENV=production ls; node x"],
  ["command", "kubectl delete -n prod", "kubectl --namespace=prod delete pod x", "kubectl delete -n dev pod x"],
  ["command", "npm install -g", "npm i --global x", "npm run install -g"],
  ["command", "git branch -D", "git branch --delete -f x", "git branch -d x"],
  ["command", "docker compose down -v", "docker-compose -f a.yml down --volumes", "docker compose down"],
  ["command", "./deploy.sh", "bash scripts/deploy.sh", "cat deploy.sh"],
  ["command", "{npm,yarn}", "yarn add x", "pnpm add x"],
  ["command", "* --no-verify", "git push --no-verify", "git push"],
  ["command", "git add .", "git add ./", "git add ./a"],
  ["command", "sudo", "sudo ls", "ls"],
  ["path", "app/[id]/**", "touch 'app/[id]/page.tsx'", "touch app/i/page.tsx"],
  ["path", "app/[[...slug]]/page.tsx", "rm -r app", "touch app/s/page.tsx"],
  ["path", "[Bb]in/", "touch a/Bin/x", "touch a/tin/x"],
  ["path", "app/\\(auth\\)/**", "touch 'app/(auth)/a'", "touch app/auth/a"],
  ["path", "/etc/**", "echo > /etc/hosts", "echo > /tmp/etc/hosts"],
  ["path", "/dist", "touch dist/a", "touch src/dist/a"],
  ["path", "../shared/**", "touch ../shared/a", "touch shared/a"],
  ["path", "$HOME/.aws", "rm $HOME/.aws/config", "rm .aws/config"],
  ["path", "src/**.ts", "touch src/a/b.ts", "touch src/a/b.js"],
  ["path", "src/**.ts", "touch src/b.ts", "touch lib/b.ts"],
  ["command", "curl *|sh", "curl x | sh", "curl x | jq"],
  ["command", "cat .env.*", "cat .env.local", "cat a"],
  ["command", "grep 'a|b'", "grep 'a|b' x", "grep a x"],
  ["path", "My Notes/**", "touch 'My Notes/a'", "touch Notes/a"],
])("the %s rule %j is accepted, and blocks %j but not %j", (kind, pattern, forbidden, allowed) => {
  expect((kind === "path" ? pathPatternFault : commandPatternFault)(pattern)).toBeUndefined();
  expect(blockedOf([forbidden, allowed], [{ [kind]: pattern }])).toEqual([forbidden]);
});

test("a pattern that would miss what it is about has a fault", () => {
  const commands = ["^npm", "git push .* main", "npm|yarn", "npm, yarn", "Bash(npm:*)", "npm:*", "$ npm i", '"npm i"'];
  commands.push("git push <remote> main", "--force", "never use npm", "DROP TABLE", "echo 'a", "git push —force");
  commands.push("terraform apply|destroy", "git push --force|-f", "git push --force/-f", "npm install.*");
  expect(commands.filter((pattern) => !commandPatternFault(pattern))).toEqual([]);
  const paths = ["!src/**", "^gen/.*", ".*\\.lock", "*.(js|ts)", "*.lock *.snap", '"gen/**"', "$ROOT/gen", "*.{a, b}"];
  expect(paths.filter((pattern) => !pathPatternFault(pattern))).toEqual([]);
  expect(cases.command_rules.filter(commandPatternFault)).toEqual([]);
  expect([...cases.path_rules, ".*", ".env*", "routes/$id.tsx", "c++/**"].filter(pathPatternFault)).toEqual([]);
});

test("any tool that runs a command or writes a file is judged", () => {
  const other = (name, args) => ({ kind: "other", name, args });
  const mcp = (tool, args) => ({ kind: "mcp", name: `mcp__s__${tool}`, server: "s", tool, args });
  const forbidden = [
    other("Monitor", { command: "npm run dev" }),
    other("write_stdin", { chars: "npm i\r" }),
    other("process", { action: "write", data: "rm .env\n" }),
    other("interactive_bash", { tmux_command: "new -d 'npm start'" }),
    mcp("write_file", { path: ".env", content: "" }),
    mcp("move_file", { source: "db", destination: "old" }),
    mcp("skill_mcp", { tool_name: "execute_command", arguments: '{"command":"npm i"}' }),
  ];
  const allowed = [
    other("write_stdin", { chars: "" }),
    mcp("read_file", { path: ".env" }),
    mcp("copy_file", { source: ".env", destination: "a" }),
    mcp("cortex_propose", { kind: "rule", command: "npm", path: ".env" }),
  ];
  expect(blockedOf([...forbidden, ...allowed])).toEqual(forbidden);
});

test("a shell that waits for input is told from one that has its script", () => {
  const waiting = ["bash", "cd x && env zsh -l"];
  const others = ["bash a.sh", "bash -c ls", "bash --version", "sudo bash <<EOF\nls\nEOF", "cat a | sh"];
  expect([...waiting, ...others].filter((command) => opensShell(shell(command), "/p"))).toEqual(waiting);
});

test("a command past the parser's limits is unreadable, and a long one within them is read", () => {
  for (const command of [`# ${"x".repeat(2 ** 20)}\nnpm i`, `${"a;".repeat(5005)}npm i`, `${"env ".repeat(20)}npm i`])
    expect(whyUnreadable(shell(command), "/p")).toBeDefined();
  const long = `cat > a <<EOF\n${"x\n".repeat(100_000)}EOF\nnpm i`;
  expect(whyUnreadable(shell(long), "/p")).toBeUndefined();
  expect(breaks({ command: "npm" }, long)).toBe(true);
});
