// The scripts of `cortex completion`, in the shells themselves.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { completionScript } from "../src/cli/completion.js";
import { createProgram } from "../src/cli/program.js";
import { tempDir, writeFiles } from "../test/support/home.js";

/** Each prints what its shell offers at the end of $LINE. zsh completes only in a terminal, so it is given one. */
const ASK = {
  bash: `source ./script; read -ra COMP_WORDS <<<"$LINE"; [[ $LINE != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _cortex; printf '%s\\n' "\${COMPREPLY[@]}"`,
  fish: 'source ./script; complete -C "$LINE"',
  zsh: `zmodload zsh/zpty; zpty shell zsh -f -i
    zpty -w shell 'autoload compinit; compinit -uD; source ./script; ask() { zle list-choices; print DO$?NE }; zle -N ask; bindkey "^T" ask'
    zpty -w shell 'compadd() { local -a got; [[ " $* " == *" -"[OAD]" "* ]] || { builtin compadd -O got "$@"; print -l -- $got >>offers }; builtin compadd "$@" }; : >offers; print REA$?DY'
    zpty -r shell said '*REA[0-9]DY*'; zpty -w -n shell "$LINE"$'\\x14'; zpty -r shell said '*DO[0-9]NE*'; zpty -d shell; cat offers`,
};

describe.each(["bash", "zsh", "fish"] as const)("%s", (shell) => {
  test.each([
    ["cortex sco", "scope", "save"],
    ["cortex --scope scope scope ", "merge", "search"],
    ["cortex setup codex cl", "claude-code", "codex"],
    ["cortex setup --d", "--dry-run", "--remove"],
    ["cortex ", "doctor", "log-failure"],
  ])("after %j it offers %s, and not %s", (LINE, offered, other) => {
    const cwd = writeFiles(tempDir(), { script: completionScript(createProgram(), shell) });
    const env = { PATH: process.env.PATH, HOME: join(cwd, "home"), TERM: "dumb", LINE };
    const output = execFileSync(shell, ["-c", ASK[shell]], { cwd, env, encoding: "utf8", timeout: 30_000 });
    const words = output.split("\n").map((line) => line.split("\t")[0]);
    expect(words).toContain(offered);
    expect(words).not.toContain(other);
  });
});
