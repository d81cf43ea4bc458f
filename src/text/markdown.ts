/** `text` without its fenced blocks, of which the last may be unclosed. */
export function withoutFences(text: string): string {
  return text.replace(/^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1.*$|(?![\s\S]))/gm, " ");
}

/** `text` without fenced blocks and code spans. */
export function withoutCode(text: string): string {
  return withoutFences(text).replace(/```[^`]*```|``[^`\n].{0,500}?``|`[^`\n]*`/g, " ");
}
