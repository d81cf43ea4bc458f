import { stemmer } from "stemmer";
import { isEveryday } from "./stop-words.js";
import { hash, type Word } from "./terms.js";

// Words that turn up in work on any code. A scope's own counts cannot show this: "rebase" may be rare in its history,
// and still says nothing about which task is meant. Words that name a part of a product, such as "login", "cache" or
// "deploy", do not belong here.
const ROUTINE = [
  // Version control and review
  `amend approve branch changelog checkout cherry ci commit conflict diff draft feedback gh git github gitignore head
   history lgtm master merge message nit origin patch pick pr pull push rebase remote repo repository request reset
   revert review reviewer ship squash stash status unstaged uncommitted upstream`,
  // Running and checking
  `assertion benchmark broke broken bug build compile compiler console coverage crash debug error exception execute fail
   failure flaky formatter green install lint linter log output print red regression repro reproduce rerun restart result
   retry screenshot stack stacktrace success successfully succeed suite terminal test trace traceback typecheck unit
   validate verify warning`,
  // Parts of any program
  `api app application argument block class code codebase command comment component condition config constant dead
   definition dependency dev directory doc docstring documentation edge feature field file folder function helper hint
   implementation import interface library line list local logic loop method module null number package param parameter
   project readme return script section server source statement string structure style syntax text todo tool type typo
   usage value variable version whitespace`,
  // What is asked to be done to them
  `address adjust analyse analyze apply bump cancel clarify clean cleanup compare confirm consider create define delete
   describe document double drop edit elaborate ensure examine explain explanation explore extract format generate handle
   ignore implement improve improvement include inline inspect investigate mention modify optimise optimize polish proceed
   propose redo reduce refactor reformat remove rename reorder repeat rephrase replace resolve restore resume revise
   rework rewrite save search shorten simplify skip solve split suggest summarise summarize switch tidy touch trim tweak
   undo update upgrade walk wrap`,
  // How one talks about the work
  `accomplish alternative approach backward behavior behaviour brief briefly bullet careful carefully cause cleaner
   clearer compatible complex complicated concise confusing consistent context correctly currently detail detailed
   difference duplicate earlier easier efficient english entire excellent existing extra faster final fresh identical
   instruction language larger latest longer maintainable manually minimal missing necessary nicer nope note odd
   option original overview paragraph performance plain possibly previous probably progress proper properly question
   quickly readable recent recommend redundant related relevant remaining reply respond response risk root safe scratch
   second sentence separate session shorter similar simpler slow smaller solution strange stuck suggestion summary task
   temporary terse third thorough thx unnecessary unrelated unused verbose weird welcome worse yep ll ve re`,
];

let routine: Set<number> | undefined;

/** The word names no subject: it is everyday talk, a word of coding routine, a single letter or a small number. */
export function isRoutine({ text, term }: Word): boolean {
  routine ??= new Set(ROUTINE.flatMap((list) => list.split(/\s+/)).map((word) => hash(stemmer(word))));
  return routine.has(term) || isEveryday(term) || /^(?:[a-z]|\d\d?)$/.test(text);
}
