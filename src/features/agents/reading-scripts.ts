// Whether a call of sed or awk only prints. Both have languages that can also write files and run programs.

const ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\[\n]|\\.|\[[^/\\[\]\n]+\])*/)`;
/** Without the flags `w` and `e`. Brackets may not hold the delimiter, on which versions of sed disagree. */
const SUBSTITUTIONS = [..."/|#,"].map((mark) => {
  const plain = String.raw`[^${mark}\\[\n]|\\.`;
  return String.raw`s[${mark}](?:${plain}|\[[^${mark}\\[\]\n]+\])*[${mark}](?:${plain}|\[)*[${mark}][gpiI\d]*`;
});
const SED_COMMAND = new RegExp(
  String.raw` *(?:${ADDRESS}(?:,(?:${ADDRESS}|\+\d+))?!?)?(?:[pqd=]|${SUBSTITUTIONS.join("|")}) *(?:;|$)`,
  "gy",
);

export function sedOnlyPrints(args: readonly string[]): boolean {
  const rest = args.filter((arg) => !/^-[nEr]+$/.test(arg));
  const isScript = (at: number): boolean => (rest.includes("-e") ? rest[at - 1] === "-e" : at === 0);
  return rest.every((arg, at) =>
    isScript(at) ? arg.length < 4096 && arg.replace(SED_COMMAND, "") === "" : arg === "-e" || !arg.startsWith("-"),
  );
}

export function awkOnlyPrints(args: readonly string[]): boolean {
  const rest = args.filter((arg, at) => !/^-[Fv]/.test(arg) && !/^-[Fv]$/.test(args[at - 1] ?? ""));
  const [script = ""] = rest;
  // Before the first `print`, a `>` can only compare and a `|` only feed `getline`.
  const printing = script.includes("print") ? script.slice(script.indexOf("print")) : "";
  return !rest.some((arg) => arg.startsWith("-")) && !/system|getline|@|\\\n/.test(script) && !/[>|]/.test(printing);
}
