// Runs benchmarks one after another, each in a process of its own.
// Usage: npm run bench                  those that need nothing but this checkout
//        npm run bench -- NAME [ARGS]   one of bench/*.ts, whose first lines say what it takes
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const SELF_CONTAINED = ["commands", "prompt-hook", "tool-hooks", "busy-runtime", "gateway", "import", "purge"];

const known = readdirSync(new URL(".", import.meta.url)).flatMap(
  (file) => /^(?!run\.)([\w-]+)\.ts$/.exec(file)?.[1] ?? [],
);
const [chosen, ...args] = process.argv.slice(2);
if (chosen && !known.includes(chosen)) {
  console.error(`There is no benchmark "${chosen}". Choose from: ${known.join(", ")}`);
  process.exit(2);
}

for (const name of chosen ? [chosen] : SELF_CONTAINED) {
  console.log(`\n== ${name}`);
  const script = fileURLToPath(new URL(`${name}.ts`, import.meta.url));
  const { status } = spawnSync(process.execPath, [...process.execArgv, script, ...args], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
if (!chosen) {
  const others = known.filter((name) => !SELF_CONTAINED.includes(name));
  console.log(`\nAlso, with "npm run bench -- NAME": ${others.join(", ")}`);
}
