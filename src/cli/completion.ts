// Completion scripts, made from the program's own commands. Each holds a table, so a Tab starts no process.
import type { Command } from "commander";
import { shellWord } from "../text/shell-word.js";

/** What may follow the words of `path`, such as `cortex scope` or `cortex save --type`. Empty where any text may. */
interface Place {
  path: string;
  words: [word: string, meaning: string][];
  /** Whether `path` ends in an option that takes a value. */
  isValue?: boolean;
}

const choices = (values: readonly string[] = []): Place["words"] => values.map((value) => [value, ""]);

function placesOf(command: Command, path: string): Place[] {
  const help = command.createHelp();
  const commands = help.visibleCommands(command);
  const options = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
  const words = new Map([
    ...commands.map((each): [string, string] => [each.name(), each.description()]),
    ...command.registeredArguments.flatMap(({ argChoices }) => choices(argChoices)),
    ...options.flatMap(({ long, description }): Place["words"] => (long ? [[long, description]] : [])),
  ]);
  const values = options
    .filter(({ required }) => required)
    .map(({ long, argChoices }) => ({ path: `${path} ${long}`, words: choices(argChoices), isValue: true }));
  return [
    { path, words: [...words] },
    ...values,
    ...commands.flatMap((each) => placesOf(each, `${path} ${each.name()}`)),
  ];
}

const fishWord = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
const listOf = (places: Place[], isValue: boolean): string[] =>
  places.filter((place) => Boolean(place.isValue) === isValue).map(({ path }) => path);

/** For bash and zsh: from the words before the cursor, sets `found` to what may come next. */
function lookUp(places: Place[], entry: (word: Place["words"][number]) => string): string {
  const [commands, values] = [false, true].map((isValue) => listOf(places, isValue).map(shellWord).join("|"));
  const arms = places
    .filter(({ words }) => words.length > 0)
    .map(({ path, words }) => `    ${shellWord(path)}) found=(${words.map(entry).map(shellWord).join(" ")}) ;;`);
  return `_cortex_words() {
  local at=cortex option= word
  for word in "$@"; do
    if [ -n "$option" ]; then option=; continue; fi
    case "$at $word" in
      ${commands}) at="$at $word" ;;
      ${values}) option=" $word" ;;
    esac
  done
  case "$at$option" in
${arms.join("\n")}
  esac
}`;
}

const bash = (places: Place[]): string => `${lookUp(places, ([word]) => word)}
_cortex() {
  local found=() word typed=\${COMP_WORDS[COMP_CWORD]}
  _cortex_words "\${COMP_WORDS[@]:1:COMP_CWORD-1}"
  COMPREPLY=()
  for word in "\${found[@]}"; do
    [[ $word != "$typed"* || ($word == -* && $typed != -*) ]] || COMPREPLY+=("$word")
  done
}
complete -o default -F _cortex cortex`;

const zsh = (places: Place[]): string => `#compdef cortex
${lookUp(places, ([word, meaning]) => (meaning ? `${word}:${meaning}` : word))}
_cortex() {
  local -a found
  _cortex_words "\${(@)words[2,CURRENT-1]}"
  [[ $PREFIX == -* ]] || found=("\${(@)found:#-*}")
  _describe cortex found || _files
}
if [[ $funcstack[1] == _cortex ]]; then _cortex; else compdef _cortex cortex; fi`;

function fish(places: Place[]): string {
  const [commands, values] = [false, true].map((isValue) => listOf(places, isValue).map(fishWord).join(" "));
  const arms = places
    .filter(({ words }) => words.length > 0)
    .map(
      ({ path, words }) =>
        `    case ${fishWord(path)}\n      printf '%s\\t%s\\n' ${words.flat().map(fishWord).join(" ")}`,
    );
  return `function __cortex_words
  set -l at cortex
  set -l option ''
  for word in (commandline -opc)[2..-1]
    if test -n "$option"
      set option ''
    else if contains -- "$at $word" ${commands}
      set at "$at $word"
    else if contains -- "$at $word" ${values}
      set option " $word"
    end
  end
  switch "$at$option"
${arms.join("\n")}
  end
end
function __cortex_offers
  set -l typed (commandline -ct)
  if string match -q -- '-*' "$typed"
    __cortex_words
  else
    __cortex_words | string match -v -- '-*'
  end
end
complete -c cortex -n 'count (__cortex_offers) >/dev/null' -f -a '(__cortex_offers)'`;
}

export const completionScript = (program: Command, shell: "bash" | "zsh" | "fish"): string =>
  ({ bash, zsh, fish })[shell](placesOf(program, "cortex"));
