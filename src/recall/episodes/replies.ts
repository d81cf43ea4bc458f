// What an agent's reply says about the work, without what is only said to keep the user company.
import { oneLine } from "../../text/clip.js";
import { subjectOf } from "./subject.js";

const MAX_CHARACTERS = 12_000;
/** A block of code up to this long is read as part of its sentence. A longer one is left out. */
const INLINE_CODE = 110;

const CHEER =
  /^(?:(?:perfect|great|excellent|good|awesome|done|all done|ok|okay|sure|alright|got it|understood|noted|you're (?:absolutely )?right|good (?:catch|point|question))\s*[!.,:—–-]+\s*)+/i;
const ANNOUNCES =
  /^(?:(?:now|next|first|then|finally|so|but|and|also)\b,? )*(?:let me|let's|let us|i'll|i will|i'm going to|i am going to|i (?:need|want|have) to|i should|we need to|time to)\b|[,;—] (?:so |and |but )?(?:now )?let(?: me|'s)\b|^now (?:for|to) /i;
const PLEASANTRY =
  /^(?:here(?:'s| is| are) (?:a |the |what|how)|let me know|would you like|do you want|want me to|shall i|should i|feel free|is there anything)/i;
/** That the tests passed then says nothing about now. This is the clause that says so, with the word that joins it. */
const PASSING = new RegExp(
  [
    String.raw`(?:^|[,;:—–]\s*(?:and |so )?|\s(?:and|so|with|-)\s|\s\()`,
    String.raw`(?:(?:all|the|both|now|of|existing|new|full|whole|other|related|verified|confirmed|that|[\d/]+) )*(?:\S+ )?`,
    String.raw`(?:tests?|test cases|specs|checks|suite|build|lint|typecheck|ci|everything)\b\S?(?: \S+){0,4}? `,
    String.raw`(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b(?! (?:an?\b|the\b|its?\b|their\b|\`))`,
    ".*?(?=$|[,;:—–] | (?:and|but|because|after|since|by) )",
  ].join(""),
  "i",
);

/** `sentence` without that clause. What it gives as the reason stays. */
const withoutPassing = (sentence: string): string =>
  sentence.replace(PASSING, "").replace(/^\s*(?:[,;:—–] )?(?:and )?(?:including .*)?/, "");

/** "Changed it from: …" without the new code, which may be too long to show, would pass for the fix. */
const OLD_CODE = / from:(?: `.*`)?$/;

/** Parts of a report, by their heading. The fix is told first, then its cause, then the rest. */
const FIX = /\b(?:fix(?:es)?|solution|changes?|changed|implement\w*|resolution|decision)\b/i;
const CAUSE = /\b(?:cause|why|reason)\b/i;
const OVERVIEW = /\b(?:summary|complete|analysis|description)\b/i;
const PROOF = /^(?:the )?(?:test(?:s|ing)?|verif\w+|validation|output|patch|next steps?|before)\b/i;

interface Statement {
  text: string;
  heading: string;
}

const sentencesOf = (line: string): string[] =>
  line.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc)\.)\s+(?=[^a-z])|(?<=[。！？])/);

const saysSomething = (text: string): boolean =>
  !/^(?:I )?(?:re-?)?ran\b/i.test(text) && (/`\S/.test(text) || subjectOf(text).size > 0);

function withoutBlocks(reply: string): string {
  return reply
    .slice(0, MAX_CHARACTERS)
    .replaceAll("’", "'")
    .replace(/\s?^[ \t]*```.*\n([\s\S]*?)(?:^[ \t]*```|$(?![\s\S]))/gm, (_block, code: string) => {
      const line = code.replace(/\s+/g, " ").trim();
      return line.length <= INLINE_CODE ? ` \`${line}\`` : "";
    });
}

function statementsOf(reply: string): Statement[] {
  const statements: Statement[] = [];
  let heading = "";
  for (const raw of withoutBlocks(reply).split("\n")) {
    const label = /^#{1,6} (.*)()|^\*\*([^*]{1,40}?)(?::\*\*|\*\*(?: \([^)]*\))?:|\*\*$)(.*)/.exec(raw.trim());
    const title = label?.[1] ?? label?.[3];
    // A heading such as "1. src/app.ts" or "After" only divides the part that it is in.
    if (title && ([FIX, CAUSE, OVERVIEW, PROOF].some((kind) => kind.test(title)) || /^#{1,2} /.test(raw)))
      heading = title;
    else if (/^after\b/i.test(title ?? "")) heading = "Fix";
    else if (title && PROOF.test(heading)) heading = title;
    const line = (label ? (label[2] ?? label[4] ?? "") : raw)
      .replace(/^\s*(?:[-*•>]|\d+[.)])\s+/, "")
      .replace(/\*\*(?=\S)([^*`]*(?:`[^`]*`[^*`]*)*)\*\*|[✅✓✔🎉]/gu, "$1")
      .trim();
    if (line.startsWith("|")) continue;
    for (const sentence of sentencesOf(line)) {
      const text = withoutPassing(sentence.replace(CHEER, ""))
        .replace(OLD_CODE, "")
        .replace(/\bsuccessfully /i, "")
        .trim();
      if (ANNOUNCES.test(text) || PLEASANTRY.test(text) || PROOF.test(heading) || !saysSomething(text)) continue;
      statements.push({ text: /[.!?:。！？]$/.test(text) ? text : `${text}.`, heading });
    }
  }
  return statements;
}

/** The reply ends by saying what the agent is about to do, so it is not the end of a turn. */
export function announcesMore(reply: string): boolean {
  const end = reply.trimEnd().slice(-400).replaceAll("’", "'");
  const last = (sentencesOf(end.split("\n").at(-1) ?? "").at(-1) ?? "").replace(CHEER, "");
  return /[:：]$/.test(end) || (ANNOUNCES.test(last) && !PLEASANTRY.test(last));
}

/** Text such as "Let me examine the failing test", "Done." or "All tests pass", which reports no result to keep. */
export const isNarration = (reply: string): boolean =>
  (reply.length < 300 && announcesMore(reply)) || statementsOf(reply).length === 0;

function partOf({ heading }: Statement): "fix" | "cause" | "rest" {
  if (CAUSE.test(heading)) return "cause";
  return FIX.test(heading) && !OVERVIEW.test(heading) ? "fix" : "rest";
}

/** The first of `statements` that fit, as one line. The first one is cut if need be. */
function leading(statements: readonly Statement[], maxBytes: number): string {
  let line = "";
  let complete = "";
  for (const { text } of statements) {
    const longer = `${line} ${text}`.trim();
    if (Buffer.byteLength(longer) > maxBytes)
      return complete.length < maxBytes / 2 ? oneLine(longer, maxBytes) : complete;
    line = longer;
    // A sentence that introduces a list is worth nothing without it.
    if (!text.endsWith(":")) complete = line;
  }
  return complete || line;
}

/** What was done and why, in the reply's own sentences, on one line of at most `maxBytes`. Empty for narration. */
export function gistOf(reply: string, maxBytes: number): string {
  const statements = statementsOf(reply);
  const [fix = [], cause = [], rest = []] = ["fix", "cause", "rest"].map((part) =>
    statements.filter((statement) => partOf(statement) === part),
  );
  const closed = (line: string): string => line.replace(/:$/, ".");
  if (fix.length === 0) return closed(leading(statements, maxBytes));
  const why = cause.length > 0 ? cause : rest.filter(({ text }) => !/^(?:I|I've|I have) fixed\b/.test(text));
  const done = closed(leading(fix, why.length > 0 ? Math.floor(maxBytes * 0.6) : maxBytes));
  const room = maxBytes - Buffer.byteLength(`${done} Why: `);
  return why.length > 0 && room >= 60 ? `${done} Why: ${closed(leading(why, room))}` : done;
}
