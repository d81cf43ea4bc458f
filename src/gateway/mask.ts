import { redact } from "../text/redact.js";
import { isPasswordLike } from "../text/secrets/values.js";
import type { Definition, Launch } from "./definition.js";

const MASK = "***";
const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|cookie|header/i;
/** Long, and with letters and digits in one run: more likely a key than a name. */
const OPAQUE = /(?<![A-Za-z0-9])(?=[A-Za-z]{0,200}\d)[A-Za-z0-9]{20,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
/** Shorter values would blank out ordinary words and numbers. */
const MIN_SECRET_LENGTH = 6;

/** A value that is only `${NAME}` holds no secret itself, so it is shown. */
const maskValue = (value: string): string => (/^(Bearer )?\$\{\w+\}$/.test(value) ? value : MASK);

/** An address or an argument, without what looks like a key. */
export function maskWord(word: string): string {
  const masked = word
    .replace(/(\$\{\w+:-)[^}]+/g, `$1${MASK}`)
    .replace(/(:\/\/)[^/\s]*@/, `$1${MASK}@`)
    .replace(/([?&][^=&?]+=)([^&]*)/g, (_whole, name: string, value: string) => name + maskValue(value))
    .replace(/^([\w-]+)(=|: ?)(?!\/\/)(.+)/s, (whole, name: string, separator: string, value: string) =>
      SECRET_NAME.test(name) ? name + separator + maskValue(value) : whole,
    );
  return redact(masked).replace(OPAQUE, MASK);
}

/** Whether the argument at `index` is the value of a flag such as `--api-key`. */
function followsSecretFlag(args: string[], index: number): boolean {
  const flag = args[index - 1] ?? "";
  // An unknown program's `-p` may be a port or a password.
  if (/^-[pPwak]$/.test(flag)) return isPasswordLike(args[index] ?? "");
  return /^-[\w-]+$/.test(flag) && SECRET_NAME.test(flag) && !args[index]?.startsWith("--");
}

/** The command line or address as written, then the names of its variables or headers. */
export function maskDefinition(definition: Definition): { target: string; values: Record<string, string> } {
  const declared = definition.type === "stdio" ? definition.env : definition.headers;
  const values = Object.fromEntries(Object.entries(declared).map(([name, value]) => [name, maskValue(value)]));
  if (definition.type !== "stdio") return { target: maskWord(definition.url), values };
  const { command, args } = definition;
  const words = args.map((word, index) => (followsSecretFlag(args, index) ? maskValue(word) : maskWord(word)));
  // As one line too, since a flag such as `-p` is a password only after certain programs.
  return { target: redact([maskWord(command), ...words].join(" ")), values };
}

/** Hides the secrets that a server was given, since an error message or its stderr may repeat them. */
export function maskSecrets(message: string, launch: Launch, more: readonly string[] = []): string {
  const secretValues = (env: Record<string, string> = {}): string[] =>
    Object.entries(env).flatMap(([name, value]) => (SECRET_NAME.test(name) && !/^(OLD)?PWD$/.test(name) ? value : []));
  const literals =
    launch.type === "stdio"
      ? [...secretValues(launch.env), ...launch.args.filter((_word, index) => followsSecretFlag(launch.args, index))]
      : [
          ...Object.values(launch.headers),
          ...new URL(launch.url).searchParams.values(),
          ...secretValues(launch.helper?.env),
        ];
  const secrets = [...launch.secrets, ...literals, ...more].filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  secrets.sort((a, b) => b.length - a.length);
  return redact(secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), message));
}
