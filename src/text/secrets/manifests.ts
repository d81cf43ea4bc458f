// The values of a Kubernetes Secret, which are secret whatever their keys are called.
import { isPlaceholder, type Span, valueAt } from "./values.js";

const KIND = /^(?: {2}|- )?kind: ["']?Secret["']?\r?$/m;
const DATA = /^( *)(?:data|stringData):\s*$/;
const NEXT_OBJECT = /^(?:---|```|- apiVersion:)/;
const ENTRY = /^ +[\w.-]+: +(?![|>#])/;

export function manifestSecrets(text: string): Span[] {
  if (!KIND.test(text)) return [];
  const spans: Span[] = [];
  // `kubectl get` prints the data before the kind, and people write it after.
  let [found, isSecret]: [Span[], boolean] = [[], false];
  let [at, depth] = [0, Number.POSITIVE_INFINITY];
  for (const line of [...text.split("\n"), "---"]) {
    if (line.search(/\S|$/) <= depth) depth = DATA.exec(line)?.[1]?.length ?? Number.POSITIVE_INFINITY;
    else {
      const entry = ENTRY.exec(line);
      const value = entry && valueAt(text, at + entry[0].length);
      if (value && value.text.length >= 4 && !isPlaceholder(value.text)) found.push(value.span);
    }
    isSecret ||= KIND.test(line);
    if (NEXT_OBJECT.test(line)) {
      if (isSecret) for (const span of found) spans.push(span);
      [found, isSecret] = [[], false];
    }
    at += line.length + 1;
  }
  return spans;
}
