/** Controls but for tab and newline, and the marks that change the direction of text or break its lines. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\u2028\u2029]/gu;

/** Stored text must not be able to move the cursor, retitle the window, write to the clipboard or reorder a line. */
export const printable = (text: string): string => text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, "\uFFFD");

/** The same for JSON, which keeps its meaning. `JSON.stringify` escapes only the controls of ASCII, and not DEL. */
export const printableJson = (json: string): string =>
  json.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
