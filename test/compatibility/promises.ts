// A snapshot holds what a release's docs showed, as lines of `subject: fact fact ...`. The program may offer more.
// A fact that starts with "!" is something that a caller must give, so there the program may ask for less.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../../src/config/package.js";

export type Facts = Record<string, string[]>;

export const parse = (text: string): Facts =>
  Object.fromEntries(
    [...text.matchAll(/^(.+?):(?: (.*))?$/gm)].map(([, subject, facts]) => [subject, facts?.split(" ") ?? []]),
  );

export const print = (facts: Facts): string =>
  Object.keys(facts)
    .sort()
    .map((subject) => `${[`${subject}:`, ...[...new Set(facts[subject])].sort()].join(" ")}\n`)
    .join("");

/** What a program that relies on `promised` would find broken. */
export function broken(promised: Facts, offered: Facts): string[] {
  const isDemand = (fact: string) => fact.startsWith("!");
  return Object.entries(promised).flatMap(([subject, facts]) => {
    const now = offered[subject];
    if (!now) return [`${subject} is gone`];
    // A field that has become any string still takes and gives its former choices.
    const isFree = (field: string) =>
      now.includes(`${field}:string`) && !now.some((fact) => fact.startsWith(`${field}=`));
    const holds = (fact: string) => now.includes(fact) || isFree(fact.split("=")[0]);
    return [
      ...facts.filter((fact) => !isDemand(fact) && !holds(fact)).map((fact) => `${subject} lost ${fact}`),
      ...now
        .filter((fact) => isDemand(fact) && !facts.includes(fact))
        .map((fact) => `${subject} now needs ${fact.slice(1)}`),
    ];
  });
}

/** The code in each page of the user docs: its spans and blocks, and the examples and sources that it links to. */
export function documentedCode(): string[] {
  const pages = readdirSync(join(PACKAGE_ROOT, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md") && !/^(architecture|benchmarks)/.test(name))
    .map((name) => join(PACKAGE_ROOT, "docs", name));
  return [join(PACKAGE_ROOT, "README.md"), ...pages].map((page) => {
    const text = readFileSync(page, "utf8");
    const linked = [...text.matchAll(/\]\(([\w./-]+\.(?:ts|py))\)/g)]
      .map(([, path]) => join(dirname(page), path))
      .filter((file) => existsSync(file))
      .map((file) => readFileSync(file, "utf8").replace(/\/\*[\s\S]*?\*\/|\/\/ .*/g, ""));
    return [...(text.match(/```[\s\S]*?```|`[^`\n]+`/g) ?? []), ...linked].join("\n");
  });
}

/** `path:type` for each plain value of a JSON Schema, and `path=value` for each of its choices. */
export function* fieldsOf(schema, path: string, resolve = (each) => each): Generator<string> {
  const { type, properties = {}, items, anyOf = [], oneOf = [], allOf = [], ...rest } = resolve(schema);
  for (const each of [type ?? []].flat()) if (!["null", "object", "array"].includes(each)) yield `${path}:${each}`;
  for (const value of rest.enum ?? (rest.const === undefined ? [] : [rest.const])) yield `${path}=${value}`;
  for (const [name, field] of Object.entries(properties)) yield* fieldsOf(field, `${path}.${name}`, resolve);
  if (items) yield* fieldsOf(items, `${path}[]`, resolve);
  for (const choice of [...anyOf, ...oneOf, ...allOf]) yield* fieldsOf(choice, path, resolve);
}
