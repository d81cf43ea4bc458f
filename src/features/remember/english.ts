import { anyOf, type Language, pattern } from "./language.js";

// Only a known verb makes an order: "always fails", "never mind" and "never seen this" are none.
const WORK = anyOf(`
  use run(?!_(?:out|into)) add commit push pull merge rebase squash amend force[-_]?push write edit touch modify change delete remove
  create make put place keep prefer ask check test lint format type-?check build deploy release publish install
  upgrade update bump pin import export name call prefix suffix indent sort wrap quote escape validate sanitize verify
  document comment explain answer reply respond speak talk address include mention cite reference link sign tag branch
  open close start end finish begin follow avoid skip disable enable ignore suppress mock stub hard-?code store save
  log print expose share send upload paste read review confirm wait work target base set specify declare define
  annotate generate regenerate overwrite rewrite rename move copy drop reset revert stash stage execute invoke launch
  restart kill stop pass handle catch await throw raise return show display list give provide suggest propose assume
  guess invent apologi[sz]e summari[sz]e translate spell capitali[sz]e leave treat split group separate mix inline
  introduce bypass search grep look_(?:at|in|for|up) consult fetch clean back_up migrate apply choose pick default stick go_with rely
  depend tell say do double[-_]check ensure favou?r mutate cast output render retry select query access connect activate
  reformat refactor plan echo prepend append attach require limit cache swallow silence
  paginate encrypt hash version order organi[sz]e structure extract reuse duplicate nest extend inherit implement inject
  configure register clone inspect measure profile benchmark report flag warn notify label attribute respect obey preserve
  maintain allow reject force disclose leak truncate abbreviate number simplify optimi[sz]e think let cover try downgrade uninstall unpin rerun re-run redo undo recreate rebuild redeploy seed wipe truncate alter insert
  cherry-pick checkout check_out sync compile bundle minify lock type trust accept approve request seek obtain notify alert ping email
  message post write_up note record track reproduce debug compare match adhere conform hide omit exclude strip trim convert
  normali[sz]e dockeri[sz]e parameteri[sz]e locali[sz]e prioriti[sz]e minimi[sz]e initiali[sz]e parse load point talk claim mark pretend fabricate
  lie ship restore comment_out circumvent go_(?:through|around|via|ahead) take_(?:an?|the) have_(?:an?|tests) get_(?:my|approval|permission|confirmation|consent|a_review)
  git npm npx pnpm yarn pip rm sudo ssh curl cd chmod console\\.log
  be_(?:concise|brief|explicit|polite|terse|direct|honest|specific|verbose|consistent|thorough)`);
const DOING = "[a-z-]{2,}ing";
const PROGRAM = anyOf("return throw raise show display render retry print log output validate handle catch set send");
const OBLIGED = anyOf(`
  (?:you|we)_(?:should|must|need_to|have_to|are_to)
  we(?=_\\S+_(?:use|commit|push|deploy|merge|rebase|squash|write|prefer|release|edit|touch|mock)_) i(?:_want|_need|['’]d_like|_would_like)_you_to
  (?:make|be)_sure_(?:to|you|that_you) i(?:['’]d)?_prefer_(?:that_)?you(?:_to)?`);
/** What an agent produces in any task. A "should always" of anything else describes the program being asked for. */
const OUTPUT = anyOf(`
  commits commit_messages prs pull_requests pr_(?:titles|descriptions) branch(?:es|_names) tests comments docs docstrings
  migrations answers replies responses file_names secrets`);
const HABIT = "(?:every|each|whenever|(?:before|after|when) [a-z]+ing|in this (?:repo|repository|project|codebase))";
const IS = "(?:is|are|isn['’]t|aren['’]t|was|has|does|doesn['’]t|uses?|runs?|lives?|needs?|must)";
/** After "remember that", these start a clause. Another word may be a thing pointed at, as in "that bug we fixed". */
const OPENS_CLAUSE = anyOf(`
  when whenever if before after once since unless until while in on at for to with by as the an? our my all every no
  we i you it here there now sometimes usually normally`);
/** A word that is no part of a clause inside the sentence. */
const PLAIN =
  "(?!(?:that|which|what|who|why|how|when|whenever|where|whether|if|unless|until|before|after|once|because|since|so|and|or|as|it|there|you|we|i|they)\\b)[\\w-]+";
const WHEN =
  "(?:(?:when|whenever|before|after|in|for|on|if) [^,]{2,80}, |in this (?:repo|repository|project|codebase) |in \\S+ (?:files|code) )";
const EVER = "(?:always|never(?:,? ever)?|(?:do not|don['’]?t) ever)";
const NOT = "(?:never(?: ever)?|(?:do not|don['’]?t)(?: ever)?)";
// "Going forward" and "in the future" also open plans and reports, so an order must follow them.
const NO_ORDER_FOLLOWS = `^(?:going forward|moving forward|in (?:the )?future)(?!.* (?:must|should) )(?![,: ]+(?:please |we |we['’]ll |will |you )*(?:always|never|don|${WORK}|let['’]s|only|no|all|every|i (?:want|prefer|need))\\b)`;
const ONWARD = anyOf(`
  from_now_on from_here_on(?:_out)? henceforth starting_now going_forward moving_forward in_(?:the_)?future
  from_(?:today|this_point)_(?:on|onwards?|forward) in_(?:all_)?future_sessions`);
const CLAUSE = "(?:^|[,;:—–] ?| - )(?:(?:and|but|also|so|please) )*";
/** With its usual typos. */
const REMEMBER = "rem+(?:em?)?be?r";
const PART = anyOf(`
  function method endpoint route handler component button form modal dialog page screen field column query parser
  callback hook class constructor loop flag option parameter variable response request worker job app`);
const BEHAVES = anyOf(`
  returns throws raises expires? accepts rejects takes expects shows displays renders redirects responds emits sends
  retries prints defaults_to fails works crashes loads opens closes`);
const BEHAVE = "(?:return|throw|expire|accept|reject|show|display|render|redirect|respond|emit|retry|default)";
/** These open an order or a convention for all code, and not the name of one thing in it. */
const GENERAL = `(?:${WORK}|no|never|always|don['’]?t|only|just|please|all|every|each|any|new|more|less|fewer|${OUTPUT})`;
const PLACES = "(?:projects?|repos?|repositor(?:y|ies)|codebases?)";

export const english: Language = {
  cue: pattern`\b(?:${REMEMBER}|always|n?ever|not|don['’]?t|stop|quit|avoid|instead|rather|alone|untouched|now on|starting now|here on|onwards?|(?:today|point) on|forward|henceforth|future|next time|in mind|a note|globally|projects?|repos?|repositor\w+|codebases?)\b`,
  filler: pattern`^(?:${anyOf("ok okay also and but so oh no(?=[,:!]|_(?:no|never|always|don|do|use|please|remember|from)) nope please pls just_so_you_know just hey btw by_the_way actually again thanks great good note important one_more_thing i_told_you i_said fyi as_a_rule in_general ugh oops whoops sorry (?:can|could)_you(?=_please|_remember_that_(?:we|i)_|_.*_from_now_on)")}[,:!]? )+`,
  remember: pattern`(?:^|[,;] (?:and |but |also |please )+| and (?:please )?(?=remember that))(?:(?:always |i (?:want|need) you to )?${REMEMBER}(?: for (?:the future|next time|later|all (?:of )?my ${PLACES}))?(?: this ?:| that\b[,:]?|:|,?(?!.* (?:checkbox|button|toggle) )(?= (?:we(?:['’]re)?|our|my|use|always|never|i (?:prefer|use|like|want)|(?!me |to )(?:${PLAIN} ){1,3}${IS}) )| to(?= always| never|.* ${HABIT}\b))|(?:note )?for (?:future reference[,:]?|(?:the future|next time) ?:)) ?`,
  reminds: pattern`^(?:(?:keep in mind|bear in mind|(?:do not|don['’]?t|never) forget|make a note)(?: that\b|:)|remember(?= not to )) ?`,
  rememberThat: pattern`^remember (?:that|this)(?: for (?:the future|next time))?(?:,? please)?[.!]*$`,
  fromNowOn: pattern`(?:${CLAUSE}| and )(?<start>${ONWARD})[,:]? (?!(?:it|this(?! project| repo)|that|things|(?:i['’](?:ll|m)|i (?:will|am))(?!.*, (?:so )?${NOT} ))\b)|^(?:${NOT}|${WORK}|we) .* (?:from now on|going forward|from here on(?: out)?)(?:,? please)?[.!]*$`,
  describes: pattern`^(?:the|that|our|my) (?:${PLAIN} ){0,2}${PART} (?:${IS}|should|will|can|only|never|always|no longer)\b|^(?!${GENERAL} )(?:(?:${PLAIN}|\uFFFC+|\S*[/(.]\S+) ){1,4}(?:${BEHAVES}|(?<!s )(?:should|must|will) (?:\w+ )?${BEHAVE})\b|^(?:the )?(?:users?|customers?|visitors?|admins?|guests?) (?:can|cannot|will|must|should|gets?|sees?|needs?|ha(?:ve|s))\b`,
  everywhere: pattern`^globally(?=,)|\b(?:in|for|across|on) (?:(?:all|any|each|every one)(?: of)? my|all(?: of)?(?: our)?|every) ${PLACES}\b(?! (?:that|which|under|in|of|here)\b)`,
  standing: pattern`(?:^|; | [-—–] |(?<=^(?:fix|${WORK}) .{1,80}) and (?=.* before (?:committing|pushing|merging|deploying|you)\b))(?:please |${WHEN}|${OBLIGED} )*${EVER}[, ]+(?:[a-z]+ly |first |auto-?)*${WORK}(?![\w'’-])|^i (?:always|never) want (?!to )|^(?:all |new )*${OUTPUT} (?:should|must) (?:always|never) |^(?:we )?${WORK} (?!.*\b(?:why|whether|always|that is)\b).{1,80}(?:,| and| but|;| [-—–]) (?:and |but )?never (?!mind|to |otherwise|stop)\S|^[\w.+-]+, never [\w.+-]+[.!]*$`,
  specifies: pattern`^${WHEN}?(?:we (?:should |must )?)?${EVER} ${PROGRAM}\b|^(?!use\b)${WORK} (?:an?|the|this|that|it) .* never `,
  directs: pattern`\b(?:always|never|must|should|don['’]?t|do not|prefer|like|want|use|only|every|whenever)\b(?<!-only)|\bnot (?:to|allowed)\b|^(?:no|${WORK}) `,
  passing: pattern`${NO_ORDER_FOLLOWS}|\b(?:for now|this time|right now|today(?! on)|tonight|tomorrow|yesterday|for the moment|just once|until (?:i|we|you|then)|(?:for|in|during|of|from) (?:this|the current) (?:one|task|pr|session|chat|conversation|change|fix|commit|case|function|method|test|ticket|run|refactor))\b|^remember(?: that|,)? (?:we|i|you) (?:were|was|just|already|asked|tried|talked|discussed)\b|^remember that (?:(?:time|day|one)\b|(?!${OPENS_CLAUSE}\b)(?:\w+ ){1,2}(?:we|i|you|when|where|from)\b(?!.* (?:${IS}|should|never|always) ))|^(?:\S+ ){0,3}${WORK} (?:it|that|this|them|so|those)(?: (?:again|way|like that))?[.!]*$`,
  doubtful: pattern`^we never (?:use|write|merge) (?:the|that|this)\b|\b(?:should|must) (?:always|never) have \w+ed\b|^${EVER} (?:stop|try again)\W*$|\b(?:yet|keeps? (?:failing|crashing|breaking)|(?:is|are) (?:broken|failing)|always (?:fails|crashes|breaks|hangs)|but (?:fails?|crash(?:es)?|breaks?|hangs?)(?! fast| loud| early)|(?:no idea|not sure|don['’]?t know) why|(?:already|(?:i|we) just) (?:did|ran|done|running)|(?:is|that['’]s) the (?:bug|problem|issue))\b|\bnever .* before[.!]*$|^${EVER} \w+ (?:${PLAIN} ){0,2}(?:is|isn['’]t|does|doesn['’]t|was)\b|^${EVER} (?:show|display|render|hide) (?!me|us|your|what|how|.*\b(?:diffs?|plans?|commands?|output|code|before)\b)|\b(?:never (?:give up|say never|let (?:go|anything|anyone))|(?:be|in|to|of|on|for) yourself|your (?:dreams?|passion|heart)|i['’]m here)\b`,
  corrections: [
    pattern`(?:^|[,;] ?| [-—–] | and | but )(?:please |${OBLIGED} )*${NOT} (?<verb>${WORK})(?![\w'’-]) ?(?<what>[^,;]*)`,
    pattern`^(?:stop|quit|avoid) (?<verb>${DOING}) (?<what>[^,;]+)`,
    pattern`^(?:(?:we|always|only|you should) )*(?<verb>use|run|prefer) [^,;]{1,60}?(?:[,;]? (?:and |but |[-—–] )?(?:not|never)|,? instead of|,? rather than) (?:use )?(?<what>[^,;]+)`,
    pattern`^(?:this|the|our) (?:repo|repository|project|codebase) (?<verb>uses) [^,;]{1,60}?,? (?:and )?(?:not|never) (?<what>[^,;]+)`,
    pattern`^leave (?<what>[^,;]+) (?<verb>alone|untouched)\b`,
    pattern`^[\w.+-]+, (?:not|never) (?<what>[\w.+-]+)[.!]*$`,
  ],
  changes: pattern`^(?:touch|edit|modif|chang|overwrit|rewrit|writ|alone|untouched)`,
  runs: pattern`^(?:run|execut|invok)`,
  anywhere: pattern`^(?:\s*(?:here|again|ever|please|directly|manually|by hand|anymore|at all|folder|directory|dir|files?|commands?|from now on|in (?:this|the) ${PLACES}|(?:because|since|as|it['’]s|[-—–(]).*))*[\s.!]*$`,
};
