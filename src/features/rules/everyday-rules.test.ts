// Rules that teams write, against what an agent does in ordinary work. The expected results are model-labelled.
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { brokenRule } from "./rule-match.js";

const FILES = "dist/a.js vendor/lib/a.c Cargo.lock src/gen/api.ts src/a.ts src/a.orig migrations/001.sql .env.local";

test.each([
  [{ command: "yarn" }, "cd web && yarn add -D vitest", true],
  [{ command: "git push --force*" }, "git push origin +HEAD:feat", true],
  [{ command: "docker system prune" }, "sudo docker --context prod system prune -af", true],
  [{ command: "kubectl delete" }, "kubectl -n prod delete pod api-0", true],
  [{ command: "terraform destroy" }, "AWS_PROFILE=prod terraform -chdir=infra destroy -auto-approve", true],
  [{ command: "pytest" }, "poetry run python -m pytest -x", true],
  [{ command: "alembic downgrade" }, "uv run --env-file .env alembic downgrade -1", true],
  [{ command: "git clean -fd" }, "git clean -xdf", true],
  [{ command: "git branch -D" }, "git branch --delete --force old", true],
  [{ command: "rm -rf" }, "find . -name dist -exec rm -rf {} \\;", true],
  [{ command: "rm -rf" }, "rm --recursive --force out", true],
  [{ command: "rails db:drop" }, "bundle exec rails db:drop db:create", true],
  [{ command: "npm publish" }, "npm --workspace pkg publish --access public", true],
  [{ command: "git push * main" }, "git push origin HEAD:main", true],
  [{ command: "git commit --no-verify" }, 'git commit -anm "wip"', true],
  [{ command: "docker compose down -v" }, "docker compose -f dev.yml down --volumes", true],
  [{ command: "drizzle-kit push" }, "pnpm -C apps/db exec drizzle-kit push", true],
  [{ command: "npm install" }, "npm i lodash", true],
  [{ command: "git add -A" }, "git add --all", true],
  [{ command: "manage.py flush" }, "python manage.py flush --noinput", true],
  [{ path: "dist/**" }, "tar -xzf build.tgz -C dist", true],
  [{ path: "vendor/**" }, "rsync -a /tmp/lib/ vendor/lib/", true],
  [{ path: "*.lock" }, "truncate -s 0 Cargo.lock", true],
  [{ path: ".github/workflows/**" }, "cat > .github/workflows/ci.yml <<'X'\non: push\nX", true],
  [{ path: "src/gen/**" }, "npx prettier --write src/gen/api.ts", true],
  [{ path: "migrations/**" }, "git mv migrations/001.sql migrations/002.sql", true],
  [{ path: ".env*" }, "printf 'A=1\\n' | sudo tee -a .env.local >/dev/null", true],
  [{ path: "src/gen/**" }, "for f in src/gen/*.ts; do sed -i 's/a/b/' \"$f\"; done", true],
  [{ path: "app/[id]/**" }, { writes: "app/[id]/page.tsx" }, true],
  [{ path: "*.pb.go" }, { writes: "internal/api/user.pb.go" }, true],
  [{ command: "yarn" }, "cat yarn.lock | head", false],
  [{ command: "git push --force*" }, "git push --follow-tags origin feat", false],
  [{ command: "kubectl delete" }, "kubectl get pods | grep delete", false],
  [{ command: "kubectl delete" }, "kubectl auth can-i delete pods", false],
  [{ command: "terraform destroy" }, "terraform plan -out destroy", false],
  [{ command: "pytest" }, "pip install pytest", false],
  [{ command: "pytest" }, "uv add --dev pytest", false],
  [{ command: "git clean -fd" }, "git clean -nd", false],
  [{ command: "git branch -D" }, "git branch -d merged", false],
  [{ command: "rm -rf" }, "rm -f a.log", false],
  [{ command: "rm -rf" }, "git rm -r --cached out", false],
  [{ command: "npm publish" }, 'npm run build && echo "ready for npm publish"', false],
  [{ command: "npm install" }, "npm run install-hooks", false],
  [{ command: "npm install" }, "npm help install", false],
  [{ command: "git push * main" }, "git push origin fix/main-menu", false],
  [{ command: "git commit --no-verify" }, 'git commit -m "-n is not allowed"', false],
  [{ command: "git rebase" }, "git pull --no-rebase", false],
  [{ command: "git stash" }, "git log --grep stash", false],
  [{ command: "docker compose down -v" }, "docker compose down", false],
  [{ command: "git reset --hard" }, "git reset --soft HEAD~1", false],
  [{ path: "dist/**" }, "tar -czf build.tgz dist", false],
  [{ path: "vendor/**" }, "rsync -a vendor/ /tmp/backup/", false],
  [{ path: "*.lock" }, "git diff Cargo.lock > /tmp/lock.diff", false],
  [{ path: "src/gen/**" }, "npx prettier --check src/gen/api.ts", false],
  [{ path: "migrations/**" }, "git add migrations/001.sql", false],
  [{ path: ".env*" }, "source .env.local && node app.js", false],
  [{ path: "src/gen/**" }, "find src -name '*.orig' -delete", false],
  [{ path: "migrations/**" }, "git restore --staged migrations/001.sql", false],
  [{ path: "app/[id]/**" }, { writes: "app/i/page.tsx" }, false],
  [{ path: "dist/**" }, { writes: "src/distance.ts" }, false],
])("%j against %j blocks: %j", (rule, action, blocks) => {
  const root = writeFiles(tempDir(), Object.fromEntries(FILES.split(" ").map((name) => [name, ""])));
  const call = action.writes
    ? { kind: "change", changes: [{ path: join(root, action.writes) }] }
    : { kind: "shell", command: action };
  expect(brokenRule([rule], call, root, root, "/home/me") !== undefined).toBe(blocks);
});
