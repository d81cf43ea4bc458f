// The rule that a correction asks for, where it names a path or a command beyond doubt.
import type { Language } from "./language.js";

export type RuleTarget = { path: string } | { command: string };

/** "Never use X" names a program only if X is one of these, since X is as often a library or a style. */
const PROGRAMS = new Set(
  `npm npx pnpm yarn bun deno node pip pip3 pipenv poetry conda uv python python2 python3 git gh svn docker docker-compose
  podman kubectl helm terraform make cmake cargo gradle mvn brew apt apt-get curl wget rm grep sed jest vitest mocha pytest
  tox eslint prettier biome black flake8 tsc ts-node webpack composer gem bundle psql mysql aws gcloud ssh sudo`.split(
    /\s+/,
  ),
);
const ARTICLES =
  /^(?:(?:to|in|into|under|inside|the|any|anything|files?|folder|directory|of|el|la|los|las|nada|en|de|del|archivos?|carpeta|directorio|comando)\s+)+/i;
const FIRST_NAME = /^(?:[`"'“]([^`"'”\n]+)[`"'”]|([\w.*@/~-]*[\w*/]))/;
const PATH = /^(?!\.\.|~|\w+:)(?:\S*[/*]\S*|[\w.-]*\.[a-z]\w{0,7}|Makefile|Dockerfile|node_modules)$/i;
const FOLDER_WORD = /\b(?:folder|directory|dir|carpeta|directorio)\b|目录|文件夹/i;
/** A flag or a subcommand after a program's name. */
const ARGUMENT =
  /^ (?:--?[a-z][\w-]*|install|add|ci|publish|update|upgrade|push|pull|commit|rebase|merge|reset|stash|checkout|clean|apply|destroy|delete|prune|system|run|test|build|deploy)(?![\w-])/;
const FORCE_PUSH = /^(?:(?:use|do|hagas|uses) )?(?:a )?(?:force[- ]?push(?:ing)?|push --force|强推)/i;
const PUSH_TO =
  /^(?:push|hagas push|推送)\s*(?:directly |straight |directamente )?(?:to|a|到)\s*(?:the )?`?(main|master|develop|production)`?(?: branch|\s*分支)?/i;
const NO_VERIFY = /^(?:use|pass|commit with|uses|使?用) `?--no-verify`?/i;

/** One file that people edit, unlike a folder, a pattern, a lock file or a file of settings. */
export const isSourceFile = (rule: RuleTarget): boolean =>
  "path" in rule && /^[^*]*\w\.\w+$/.test(rule.path) && !/lock|generated|\.gen\.|\.env/i.test(rule.path);

/** The git command that these words name in prose, and how many characters name it. */
function gitCommandIn(words: string): [command: string, length: number] | undefined {
  const [forced, pushed, unverified] = [FORCE_PUSH, PUSH_TO, NO_VERIFY].map((pattern) => pattern.exec(words));
  if (forced) return ["git push --force", forced[0].length];
  if (pushed) return [`git push ${pushed[1]}`, pushed[0].length];
  return unverified ? ["git --no-verify", unverified[0].length] : undefined;
}

function commandIn(
  name: string,
  rest: string,
  quoted: boolean,
  runs: boolean,
): [command: string, rest: string] | undefined {
  const program = name.split(" ")[0] ?? "";
  if (quoted) return runs || PROGRAMS.has(program) ? [name, rest] : undefined;
  if (!PROGRAMS.has(program.toLowerCase())) return undefined;
  let [command, left] = [name.toLowerCase(), rest];
  for (let next = ARGUMENT.exec(left); next; next = ARGUMENT.exec(left)) {
    command += next[0];
    left = left.slice(next[0].length);
  }
  return [command, left];
}

/** A rule blocks without exception, so words that set a condition, such as "without asking", give none. */
export function rulesOf(verb: string, what: string, language: Language): RuleTarget[] {
  const git = gitCommandIn(`${verb} ${what}`);
  if (git) return language.anywhere.test(`${verb} ${what}`.slice(git[1])) ? [{ command: git[0] }] : [];
  const named = what.replace(ARTICLES, "");
  const [whole, quoted, bare] = FIRST_NAME.exec(named) ?? [];
  const name = quoted ?? bare;
  if (whole === undefined || name === undefined) return [];
  let rest = named.slice(whole.length);
  let rule: RuleTarget;
  if (language.changes.test(verb)) {
    if (
      !PATH.test(name) &&
      !(FOLDER_WORD.test(what) && /^[\w.-]+$/.test(name) && !/^(?:this|that|est[ae])$/i.test(name))
    )
      return [];
    rule = { path: name };
  } else {
    const runs = language.runs.test(verb);
    const found =
      runs || /^(?:|us.*|utili.*|prefer|使?用)$/i.test(verb) ? commandIn(name, rest, !!quoted, runs) : undefined;
    if (!found) return [];
    rule = { command: found[0] };
    rest = found[1];
  }
  const next = /^\s*(?:or|nor|and|ni|o|或者?|和|、)\s*(?=[`"\w.])/i.exec(rest);
  if (!next) return language.anywhere.test(rest) ? [rule] : [];
  const others = rulesOf(verb, rest.slice(next[0].length), language);
  return others.length > 0 ? [rule, ...others] : [];
}
