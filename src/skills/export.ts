import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Candidate } from "../model/candidate.js";
import { CortexError, codeOf } from "../system/errors.js";

/** Writes `<folder>/<name>/SKILL.md` and returns its path. It never replaces one that is there. */
export function exportSkill(candidate: Candidate, folder: string): string {
  if (candidate.kind !== "skill" || candidate.status !== "approved") {
    throw new CortexError(
      "conflict",
      `only an approved skill can be exported; this is a ${candidate.status} ${candidate.kind}`,
    );
  }
  const { name, description, instructions } = candidate;
  const file = join(folder, name, "SKILL.md");
  mkdirSync(join(folder, name), { recursive: true });
  try {
    writeFileSync(
      file,
      `---\n${stringify({ name, description: description.replace(/\s+/g, " ") }, { lineWidth: 0 })}---\n\n${instructions}\n`,
      { flag: "wx" },
    );
  } catch (error) {
    throw codeOf(error) === "EEXIST"
      ? new CortexError("conflict", `${file} already exists; it was left as it is`)
      : error;
  }
  return file;
}
