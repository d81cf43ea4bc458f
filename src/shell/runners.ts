// Programs that find another one and run it: `npx prisma`, `uv run pytest`, `python -m pip`, `bash deploy.sh`.
// Unlike a wrapper, a runner does work of its own, so only rules look inside it.
import type { Word } from "./parse.js";
import { among, FROM_INPUT, joined, leadingOptions, SHELLS, unwrap, type Wrapped } from "./wrappers.js";

interface Runner {
  /** Options that take the next word, before or after the subcommand. */
  valued?: string;
  /** Those of them that name the folder to run in, and those that hold a whole script. */
  folder?: string;
  script?: string;
  /** The subcommands that run a program. Without any, the program follows the options. */
  verbs?: string;
  /** Words between those and the program. */
  operands?: number;
  /** For a runner that takes any other subcommand for a program: those of its own that are also programs' names. */
  own?: string;
}

const NPX: Runner = { valued: "-p --package -c --call -w --workspace --registry --cache", script: "-c --call" };
const PACKAGE_MANAGER: Runner = {
  valued: "-C --dir --cwd -F --filter -p --package",
  folder: "-C --dir --cwd",
  verbs: "exec dlx x run",
  own: "add install link unlink patch rm remove test env npm",
};
const UV_OPTIONS =
  "-p --python -w --with --with-editable --with-requirements --from --project --directory --package --extra --group --env-file --index";
const RUN: Runner = { verbs: "run" };
const EXEC: Runner = { verbs: "exec" };
const CONDA: Runner = { valued: "-n --name -p --prefix --cwd", folder: "--cwd", verbs: "run" };

const RUNNERS = new Map<string, Runner>(
  Object.entries({
    npx: NPX,
    pnpx: NPX,
    bunx: NPX,
    npm: { ...NPX, valued: `${NPX.valued} --prefix`, verbs: "exec x" },
    pnpm: PACKAGE_MANAGER,
    yarn: PACKAGE_MANAGER,
    bun: PACKAGE_MANAGER,
    corepack: { own: "install" },
    node: { valued: "-r --require --import --loader -e --eval -p --print" },
    tsx: {},
    "cross-env": {},
    dotenv: { valued: "-e -f -c -v", verbs: "run", own: "get set list" },
    dotenvx: { valued: "-f -e --env --env-file", verbs: "run" },
    "env-cmd": { valued: "-f --file -e --environments" },
    direnv: { verbs: "exec", operands: 1 },
    uv: { valued: UV_OPTIONS, folder: "--directory", verbs: "run tool", own: "add install sync tree" },
    uvx: { valued: UV_OPTIONS },
    pipx: { valued: "--spec --python", verbs: "run" },
    poetry: { valued: "-C --directory -P --project", folder: "-C --directory", verbs: "run" },
    pixi: { valued: "-e --environment", verbs: "run exec" },
    pipenv: RUN,
    pdm: RUN,
    hatch: RUN,
    rye: RUN,
    devbox: RUN,
    conda: CONDA,
    mamba: CONDA,
    micromamba: CONDA,
    bundle: EXEC,
    composer: EXEC,
    asdf: EXEC,
    pyenv: EXEC,
    rbenv: EXEC,
    fnm: { valued: "--using", verbs: "exec" },
    nvm: { verbs: "exec", operands: 1 },
    volta: { valued: "--node --npm --pnpm --yarn", verbs: "run" },
    rustup: { verbs: "run", operands: 1 },
    "nix-shell": { valued: "-p --run --command", script: "--run --command" },
    su: { valued: "-c --command", script: "-c --command" },
    php: { valued: "-d -r" },
    ruby: { valued: "-e -r -I" },
    source: {},
    ".": {},
  }),
);
/** These run what follows `--`, whatever stands before it. */
const AFTER_DASHES = "mise rtx op doppler infisical aws-vault chamber lerna";
const TYPED_ENTER = /^(?:Enter|C-m|C-j)$/;

/** One name for one program: `pip3.12`, `npm.cmd` and `prisma@latest` are `pip`, `npm` and `prisma`. */
export const programName = (path: string): string =>
  path
    .slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1)
    .replace(/(?<=.)@[^@]*$|\.(?:exe|cmd|bat)$/i, "")
    .replace(/^(pip|python)3(?:\.\d+)?$/, "$1");

function command(words: readonly Word[], folder?: Word): Wrapped[] {
  const start = words.findIndex(({ text }) => text !== "--" && !/^\w+=/.test(text));
  const assignments = words.slice(0, start).filter(({ text }) => text !== "--");
  return start < 0 ? [] : [{ argv: words.slice(start), assignments, folder }];
}

function python(args: readonly Word[]): Wrapped[] {
  const at = args.findIndex(({ text }) => /^-[a-zA-Z]*?[mc]/.test(text));
  const { options, rest } = leadingOptions(args.slice(0, at < 0 ? undefined : at), "-W -X");
  if (rest.length > 0) return command(leadingOptions(args, "-W -X").rest);
  const word = args[at];
  const module = word && /^-[a-bd-zA-Z]*?m(.*)/.exec(word.text)?.[1];
  if (!word || module === undefined || options.has("-V")) return [];
  return command([...(module ? [{ ...word, text: module }] : []), ...args.slice(at + 1)]);
}

function tmux(args: readonly Word[]): Wrapped[] {
  const [verb, ...rest] = leadingOptions(args, "-L -S -f").rest;
  const words = leadingOptions(rest, "-t -s -n -c -e -x -y -l").rest;
  if (!/^(?:send|new|split|respawn|run)/.test(verb?.text ?? "")) return [];
  return [{ script: joined(words.map((word) => (TYPED_ENTER.test(word.text) ? { ...word, text: "\n" } : word))) }];
}

function run(runner: Runner, args: readonly Word[]): Wrapped[] {
  const first = leadingOptions(args, runner.valued);
  const options = first.options;
  let words = first.rest;
  if (words[0]?.text === "workspace" && runner === PACKAGE_MANAGER) words = words.slice(2);
  if (among(runner.own, words[0]?.text ?? "")) return [];
  if (runner.verbs && !runner.own && !among(runner.verbs, words[0]?.text ?? "")) return [];
  // Twice, for `uv tool run`.
  for (let verbs = 0; verbs < 2 && among(runner.verbs, words[0]?.text ?? ""); verbs++) {
    const next = leadingOptions(words.slice(1), runner.valued);
    for (const [name, value] of next.options) options.set(name, value);
    words = next.rest;
  }
  const given = (names?: string): Word | undefined => [...options].find(([name]) => among(names, name))?.[1];
  const script = given(runner.script);
  if (script) return [{ script }];
  return among(runner.own, words[0]?.text ?? "") ? [] : command(words.slice(runner.operands), given(runner.folder));
}

/** What `program` runs when it is given `args`, as a wrapper or as a runner. */
export function unwrapRunners(program: string, args: readonly Word[]): Wrapped[] {
  const wrapped = unwrap(program, args);
  if (wrapped.length > 0) return wrapped;
  const name = programName(program);
  if (SHELLS.has(name)) {
    const { options, rest } = leadingOptions(args, "-o -O");
    return options.has("-n") ? [] : command(rest);
  }
  if (name === "python" || name === "py") return python(args);
  if (name === "tmux") return tmux(args);
  if (name === "concurrently") return leadingOptions(args, "-n --names -c").rest.map((script) => ({ script }));
  if (name === "parallel") return command([...leadingOptions(args, "-j --jobs -n").rest, FROM_INPUT]);
  if (name === "nix" || among(AFTER_DASHES, name)) {
    const at = args.findIndex(({ text }) => (name === "nix" ? text === "-c" || text === "--command" : text === "--"));
    if (at >= 0) return command(args.slice(at + 1));
    return name === "mise" ? run(EXEC, args) : [];
  }
  const runner = RUNNERS.get(name);
  return runner ? run(runner, args) : [];
}
