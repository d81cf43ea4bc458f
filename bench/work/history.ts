// A stand-in for a team's history, where prompts are short and recent work matters. Each commit of a repository is a
// session: its subject is the prompt, and its body and files are the reply. Before it is added, its subject is asked.
import { execFileSync } from "node:child_process";
import type { Source } from "../recall/data.js";
import type { Run } from "../recall/report.js";
import { Ranks, sessionBaseline } from "./ranks.js";

const SCOPE = "history";
const MAX_COMMITS = 600;
/** Nothing is asked until there are this many sessions to choose from. */
const WARM_UP = 30;
/** Two commits are related when both changed this share of the files that either did. */
const RELATED = 0.15;
const FILES_NAMED = 8;

function commitsOf(repository: string) {
  const format = "--format=%x01%H%x02%aI%x02%s%x02%b%x02";
  const args = ["-C", repository, "log", "--reverse", "--no-merges", `-${MAX_COMMITS}`, "--name-only", format];
  const log = execFileSync("git", args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  return log
    .split("\x01")
    .slice(1)
    .map((commit) => {
      const [id = "", time = "", subject = "", body = "", files = ""] = commit.split("\x02");
      return { id, time, subject, body, files: files.trim().split("\n") };
    });
}

function overlap(a: readonly string[], b: readonly string[]): number {
  const either = new Set([...a, ...b]).size;
  return (a.length + b.length - either) / either;
}

export async function replayHistory(run: Run, repository: string): Promise<void> {
  const commits = commitsOf(repository);
  const ranks = new Ranks(run);
  const sources: Source[] = [];
  for (const [place, { id, time, subject, body, files }] of commits.entries()) {
    const related = commits.slice(0, place).filter((earlier) => overlap(files, earlier.files) >= RELATED);
    if (place >= WARM_UP && related.length > 0) {
      await run.server.indexed(SCOPE);
      const relevant = related.map((earlier) => earlier.id);
      await ranks.ask({ scope: SCOPE, query: subject, relevant }, sessionBaseline(sources));
    }
    const named = files.slice(0, FILES_NAMED).map((file) => `\`${file}\``);
    const turns = Object.entries({ user: subject, assistant: `${body}Changed ${named.join(", ")}.` }).map(
      ([author, content]) => ({ source_id: `${id}:${author}`, session_id: id, author, occurred_at: time, content }),
    );
    sources.push(...turns);
    await run.server.add(SCOPE, turns);
  }
  ranks.report("A commit's subject");
}
