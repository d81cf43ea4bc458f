// The server words its errors for a terminal and for programs: in lower case, and after the path of the field at fault.

const NAMES: Record<string, string> = { expires: "expiry", scopes: "list of scopes", tags: "list of tags" };

/** What the schema library says, and what a person would. */
const FAULTS: [RegExp, string][] = [
  [/^Too big: .*<=?(\d+) (\w+)$/, "can have at most $1 $2"],
  [/^Too small: .*>=?(\d+) (\w+)$/, "needs at least $1 $2"],
  [/^Invalid option: .*/, "is not one of the choices"],
  [/^Invalid input: .*received undefined$/, "is missing"],
  [/^Invalid .*/, "is not valid"],
];

function aboutField(issue: string): string {
  const [, path, fault = ""] = /^([a-z_]+(?:\.\w+)*): (.*)$/s.exec(issue) ?? [];
  if (!path) return issue;
  const steps = path.split(".");
  const name = (steps.findLast((step) => !/^\d+$/.test(step)) as string).replaceAll("_", " ");
  const subject = /\.\d+$/.test(path) ? `one of the ${name}` : `the ${NAMES[name] ?? name}`;
  const said = FAULTS.reduce((text, [pattern, words]) => text.replace(pattern, words), fault);
  return /^(must|is|can|needs|has) /.test(said) ? `${subject} ${said}` : `check ${subject}: ${said}`;
}

export const inSentences = (message: string): string =>
  message
    .split(/; (?=[a-z_]+(?:\.\w+)*: )/)
    .map((issue) =>
      aboutField(issue)
        .replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())
        .replace(/[^.?!]$/, "$&."),
    )
    .join(" ");
