// A command's words in one spelling, so that `rm -fR` and `rm --recursive --force` can be compared.
import { programName } from "./runners.js";
import { among } from "./wrappers.js";

export interface Invocation {
  program: string;
  /** Each by its long name where that is known, without a value. */
  options: string[];
  /** `mayBeValue`: it follows an option of which we do not know whether it takes a value. */
  operands: { text: string; mayBeValue: boolean }[];
  /** What is known to belong to an option: `x` in `--tag=x` and in `git commit -m x`. */
  values: string[];
}

interface Dialect {
  /** Options that take a value. Where this is given, the others take none. */
  valued?: string;
  /** `other=usual` for options and subcommands that have several names. */
  names?: string;
}

const FORCE = "-f=--force";
const RECURSIVE = "-r=--recursive -R=--recursive";
const PACKAGES =
  "i=install add=install un=uninstall rm=uninstall remove=uninstall up=update upgrade=update -g=--global";

/** By program, or by program and subcommand. */
const DIALECTS = new Map<string, Dialect>(
  Object.entries({
    rm: { valued: "", names: `${FORCE} ${RECURSIVE}` },
    cp: { names: `${FORCE} ${RECURSIVE}` },
    mv: { names: FORCE },
    chmod: { valued: "", names: "-R=--recursive" },
    chown: { valued: "", names: "-R=--recursive" },
    sed: { names: "-i=--in-place" },
    kill: { names: "-KILL=-9 -SIGKILL=-9" },
    curl: { names: "-k=--insecure -X=--request -d=--data" },
    psql: { names: "-c=--command -h=--host -d=--dbname" },
    mysql: { names: "-e=--execute -h=--host" },
    git: { valued: "-C -c --git-dir --work-tree --namespace" },
    "git add": { names: `${FORCE} -A=--all -u=--update` },
    "git branch": { names: `${FORCE} -d=--delete -D=--delete,--force -m=--move -M=--move,--force` },
    "git checkout": { valued: "-b -B", names: FORCE },
    "git clean": { valued: "-e", names: `${FORCE} -n=--dry-run` },
    "git commit": {
      valued: "-m --message -F --file -C -c -t --author --date",
      names: "-n=--no-verify -a=--all -m=--message -s=--signoff",
    },
    "git merge": { valued: "-m -F -s -X" },
    "git push": { valued: "-o --push-option", names: `${FORCE} -d=--delete -u=--set-upstream -n=--dry-run` },
    "git rebase": { names: "-i=--interactive" },
    "git stash": { valued: "-m --message" },
    "git tag": { valued: "-m --message -F", names: `${FORCE} -d=--delete` },
    npm: { names: `${PACKAGES} ${FORCE} run-script=run t=test -D=--save-dev` },
    pnpm: { names: PACKAGES.replace("add=install ", "") },
    bun: { names: "i=install a=add rm=remove -g=--global" },
    pip: { names: "-U=--upgrade -e=--editable -r=--requirement" },
    docker: { names: "-a=--all" },
    "docker rm": { names: FORCE },
    "docker compose": { names: "-v=--volumes" },
    "docker system": { names: FORCE },
    kubectl: { names: "-n=--namespace -A=--all-namespaces -f=--filename" },
    helm: { names: "-n=--namespace delete=uninstall" },
  }),
);
/** Their options are words after one dash, not letters that can be joined. */
const ONE_DASH = "find terraform tofu go java gcc clang ffmpeg openssl xcodebuild";
const SAME_AS = new Map([
  ["docker-compose", ["docker", "compose"]],
  ["apt-get", ["apt"]],
]);

const NAMES = new Map(
  [...DIALECTS].map(([key, { names = "" }]) => [
    key,
    new Map(names.split(" ").map((pair) => [pair.split("=")[0], pair.split("=")[1]?.split(",")])),
  ]),
);

export function invocationOf([path = "", ...rest]: readonly string[]): Invocation {
  const name = programName(path);
  const [program = "", ...implied] = SAME_AS.get(name) ?? [name];
  const args = [...implied, ...rest];
  const call: Invocation = { program, options: [], operands: [], values: [] };
  let key = program;
  const usual = (word: string): string[] => NAMES.get(key)?.get(word) ?? NAMES.get(program)?.get(word) ?? [word];
  let [optionsEnded, mayBeValue] = [false, false];

  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    const valued = DIALECTS.get(key)?.valued;
    if (arg === "--" && !optionsEnded) [optionsEnded, mayBeValue] = [true, false];
    else if (optionsEnded || !/^-./.test(arg)) {
      const first = call.operands.every((operand) => operand.mayBeValue);
      const [text = arg] = first ? usual(arg) : [];
      if (first && key === program && (program === "git" || DIALECTS.has(`${program} ${text}`)))
        key = `${program} ${text}`;
      call.operands.push({ text, mayBeValue });
      mayBeValue = false;
    } else {
      const { names, value } = optionsIn(arg, among(ONE_DASH, program) || usual(arg)[0] !== arg, valued);
      call.options.push(...names.flatMap(usual));
      const given = value ?? (among(valued, names.at(-1) ?? "") ? args[++at] : undefined);
      if (given !== undefined) call.values.push(given);
      mayBeValue = given === undefined && valued === undefined;
    }
  }
  if (among(ONE_DASH, program)) call.options = call.options.map((option) => option.replace(/^--/, "-"));
  // `git push origin +main` forces.
  if (key === "git push" && call.operands.some(({ text }) => text.startsWith("+"))) call.options.push("--force");
  return call;
}

/** `-rf` is two options, `-mfix` one with its value if `-m` is valued, and `--tag=x` one with its value. */
function optionsIn(arg: string, isOneWord: boolean, valued?: string): { names: string[]; value?: string } {
  if (isOneWord || arg.startsWith("--") || /^-[a-z]{2,}[-=]|[*?{]/.test(arg.slice(0, 64))) {
    const at = arg.indexOf("=");
    return at < 0 ? { names: [arg] } : { names: [arg.slice(0, at)], value: arg.slice(at + 1) };
  }
  const names: string[] = [];
  for (const letter of /^-(\w{0,16})/.exec(arg)?.[1] ?? "") {
    names.push(`-${letter}`);
    if (among(valued, `-${letter}`)) break;
  }
  return { names, value: arg.slice(names.length + 1).replace(/^=/, "") || undefined };
}
