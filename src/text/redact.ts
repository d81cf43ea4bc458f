// The one redactor. Each rule in `secrets/` does a bounded amount of work at each place, so the time is linear.
import { AsyncLocalStorage } from "node:async_hooks";
import { keyBlocks, privateSpans } from "./secrets/blocks.js";
import { passedSecrets } from "./secrets/calls.js";
import { manifestSecrets } from "./secrets/manifests.js";
import { type MaskedValues, standsAt } from "./secrets/masked-values.js";
import { namedSecrets } from "./secrets/named.js";
import { kindOf } from "./secrets/names.js";
import { placedSecrets } from "./secrets/placed.js";
import { tokenSecrets } from "./secrets/tokens.js";
import { isKeyLike, isPasswordLike, MASK, type Span } from "./secrets/values.js";

export { MASK };

const session = new AsyncLocalStorage<MaskedValues>();

let lent: MaskedValues | undefined;

/** `redactingWith` for work that awaits nothing, which spares an import the tracking of its many promises. */
export function redactingNow<T>(masked: MaskedValues | undefined, work: () => T): T {
  const before = lent;
  lent = masked;
  try {
    return work();
  } finally {
    lent = before;
  }
}

/** Within `work`, and whatever it starts, `redact` also masks the values that this session has had masked before. */
export function redactingWith<T>(masked: MaskedValues | undefined, work: () => T): T {
  // Tracking the context slows every promise of the process, so it starts only with the first secret.
  return masked && (masked.hashes.length > 0 || session.getStore()) ? session.run(masked, work) : work();
}

const valueSpans = (text: string): Span[] => [
  ...tokenSecrets(text),
  ...placedSecrets(text),
  ...passedSecrets(text),
  ...manifestSecrets(text),
  ...namedSecrets(text),
];

/** Passwords of development set-ups, which are also the names of programs and users. */
const EVERYDAY =
  /^(?:postgres(?:ql)?|password|secret|mariadb|mongo(?:db)?|rabbitmq|example|something|anything|whatever|default|testing|docker|ubuntu|django|develop(?:ment|er)|[a-z-]*local[a-z-]*|lmstudio|ollama|minioadmin|keycloak|grafana|elastic|airflow|wordpress|vagrant|oracle)$/i;
const MAX_REPEATED = 64;

/** The values among these that are particular enough to be masked wherever else they stand. */
function repeatable(text: string, values: readonly Span[], hidden: readonly Span[]): string[] {
  const inner = hidden.slice(0, MAX_REPEATED).flatMap(([start, end]) => {
    const content = text
      .slice(start, Math.min(end, start + 2000))
      .replace(/<[^<>]{0,250}>/g, "")
      .trim();
    const words = content.split(/[\s"'`,;=]+/).map((word) => word.replace(/[.:)]$/, ""));
    return [content, ...words.filter(isPasswordLike)];
  });
  const all = [...values.map((span) => text.slice(...span)), ...inner];
  const particular = all.filter(
    (value) => value.length >= 6 && value.length <= 512 && !EVERYDAY.test(value) && !MASK.includes(value),
  );
  return [...new Set(particular)].slice(0, MAX_REPEATED);
}

/** The values that `redact` masks in this text, for a session to remember. */
export const secretsIn = (text: string): string[] => repeatable(text, valueSpans(text), privateSpans(text));

function maskOnce(text: string): string {
  const [values, hidden] = [valueSpans(text), privateSpans(text)];
  const spans = [...values, ...hidden, ...keyBlocks(text), ...((lent ?? session.getStore())?.find(text) ?? [])];
  if (spans.length === 0) return text;
  for (const value of repeatable(text, values, hidden)) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length)) {
      if (standsAt(text, [at, at + value.length])) spans.push([at, at + value.length]);
    }
  }
  let masked = "";
  let from = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= from) masked += text.slice(from, start) + MASK;
    from = Math.max(from, end);
  }
  return masked + text.slice(from);
}

/** A mask can bring a name and a value within reach of each other, and stored text must not change when read again. */
const MAX_PASSES = 4;

/**
 * Masks `<private>` spans and secrets. Call it on the whole text, before any truncation.
 * The result is also safe to store on both back ends: well formed, and without NUL.
 */
export function redact(text: string): string {
  let current = text.toWellFormed().replaceAll("\0", "");
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const masked = maskOnce(current);
    if (masked === current) break;
    current = masked;
  }
  return current;
}

/** Whether a field of structured data holds a secret, by its name. */
export function isSecretField(name: string, value: unknown): boolean {
  if (typeof value !== "string" && typeof value !== "number") return false;
  const kind = kindOf(name);
  return kind === "key" ? /token$|authorization$/i.test(name) || isKeyLike(String(value)) : kind !== undefined;
}

const masksIn = (text: string): number => text.split(MASK).length - 1;

/** What to tell whoever saves these texts, if anything in them will be masked. */
export function maskingNote(...texts: (string | undefined)[]): string | undefined {
  const count = texts.reduce((sum, text = "") => sum + Math.max(0, masksIn(redact(text)) - masksIn(text)), 0);
  if (count === 0) return undefined;
  return `${count === 1 ? "1 secret or private part was" : `${count} secrets or private parts were`} stored as ${MASK}.`;
}

/** Whether redaction left nothing worth keeping. */
export function isWhollyHidden(redacted: string): boolean {
  return redacted.replaceAll(MASK, "").trim() === "";
}
