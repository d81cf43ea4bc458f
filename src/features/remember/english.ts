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
  maintain allow reject force disclose leak truncate abbreviate number simplify optimi[sz]e be_(?:concise|brief|explicit)`);
const DOING = "[a-z-]{2,}ing";
const PROGRAM = anyOf("return throw raise show display render retry print log output validate handle catch set send");
const OBLIGED = anyOf(`
  (?:you|we)_(?:should|must|need_to|have_to|are_to)
  we(?=_\\S+_(?:use|commit|push|deploy|merge|rebase|squash|write|prefer|release|edit|touch|mock)_) i(?:_want|_need|['’]d_like|_would_like)_you_to
  (?:make|be)_sure_(?:to|you|that_you)`);
const WHEN =
  "(?:(?:when|whenever|before|after|in|for|on|if) [^,]{2,80}, |in this (?:repo|repository|project|codebase) )";
const EVER = "(?:always|never(?: ever)?|(?:do not|don['’]?t) ever)";
const NOT = "(?:never(?: ever)?|(?:do not|don['’]?t)(?: ever)?)";
const ONWARD = anyOf(`
  from_now_on from_here_on(?:_out)? going_forward moving_forward henceforth in_(?:the_)?future(?=,|_always|_never|_use|_please)
  from_(?:today|this_point)_(?:on|onwards?|forward) in_(?:all_)?future_sessions`);
const CLAUSE = "(?:^|[,;:—–] ?| - )(?:(?:and|but|also|so|please) )*";
const PLACES = "(?:projects?|repos?|repositor(?:y|ies)|codebases?)";

export const english: Language = {
  filler: pattern`^(?:${anyOf("ok okay also and but so oh no nope please pls just hey btw by_the_way actually again thanks great good note important one_more_thing i_told_you i_said")}[,:!]? )+`,
  remember: pattern`(?:^|[,;] (?:and |but |also |please )+| and (?:please )?(?=remember that))(?:(?:always |i (?:want|need) you to )?remember(?: for (?:the future|next time|later))?(?: this ?:| that\b[,:]?|:|,?(?= (?:we|our|my|use|always|never|i (?:prefer|use|like|want)|the \S+(?: \S+)? (?:is|are|uses?|runs?|lives?)) )| to(?= always| never|.* (?:every|each|whenever)\b))|for future reference[,:]?) ?`,
  rememberThat: pattern`^remember (?:that|this)(?: for (?:the future|next time))?(?:,? please)?[.!]*$`,
  fromNowOn: pattern`(?:${CLAUSE}| and )(?<start>${ONWARD})[,:]? (?!(?:it|this|that|things|i['’](?:ll|m)|i (?:will|am))\b)|^(?:${NOT}|${WORK}|we) .* (?:from now on|going forward|from here on(?: out)?)(?:,? please)?[.!]*$`,
  everywhere: pattern`\b(?:in|for|across|on) (?:(?:all|any|each|every one)(?: of)? my|all(?: of)?(?: our)?|every) ${PLACES}\b(?! (?:that|which|under|in|of|here)\b)`,
  standing: pattern`(?:^|; | [-—–] )(?:please )?${WHEN}?(?:please )?(?:${OBLIGED} )?${EVER},? ${WORK}(?![\w'’-])|^(?:we )?${WORK} .{1,80}(?:,| and| but|;| [-—–]) (?:and |but )?never (?!mind)\S|^[\w.+-]+, never [\w.+-]+[.!]*$`,
  specifies: pattern`^${WHEN}?(?:we (?:should |must )?)?${EVER} ${PROGRAM}\b|^(?!use\b)${WORK} (?:an?|the|this|that|it) .* never `,
  directs: pattern`\b(?:always|never|must|should|don['’]?t|do not|prefer|like|want|use|only|every|whenever)\b|^${WORK} `,
  passing: pattern`\b(?:for now|this time|right now|today(?! on)|tonight|tomorrow|yesterday|yet|for the moment|just once|until (?:i|we|you|then)|(?:for|in|during|of|from) (?:this|the current) (?:one|task|pr|session|chat|conversation|change|fix|commit|case|function|method|test|ticket|run|refactor)|keeps? (?:failing|crashing|breaking)|(?:is|are) (?:broken|failing)|always (?:fails|crashes|breaks|hangs))\b|\bnever .* before[.!]*$|^remember that (?:time|day|one|\w+ (?:we|i|you|when|where|from))\b|^(?:\S+ ){0,3}${WORK} (?:it|that|this|them|so|those)(?: (?:again|way|like that))?[.!]*$|\b(?:your(?:self| dreams?| passion| heart)|you['’](?:re|ve)|i['’]m here)\b`,
  corrections: [
    pattern`(?:^|[,;] ?| [-—–] | and | but )(?:please )?(?:${OBLIGED} )?${NOT} (?<verb>${WORK})(?![\w'’-]) ?(?<what>[^,;]*)`,
    pattern`^(?:stop|quit|avoid) (?<verb>${DOING}) (?<what>[^,;]+)`,
    pattern`^(?:(?:we|always|only|you should) )*(?<verb>use|run|prefer) [^,;]{1,60}?(?:[,;]? (?:and |but |[-—–] )?(?:not|never)|,? instead of|,? rather than) (?:use )?(?<what>[^,;]+)`,
    pattern`^[\w.+-]+, (?:not|never) (?<what>[\w.+-]+)[.!]*$`,
  ],
  changes: pattern`^(?:touch|edit|modif|chang|overwrit|rewrit|writ)`,
  runs: pattern`^(?:run|execut|invok)`,
  anywhere: pattern`^(?:\s*(?:here|again|ever|please|directly|manually|by hand|anymore|at all|folder|directory|dir|files?|commands?|from now on|in (?:this|the) ${PLACES}|(?:because|since|as|it['’]s|[-—–(]).*))*[\s.!]*$`,
};
