import { anyOf, type Language, pattern } from "./language.js";

// Stems of verbs in -ar. Their order to "tú" ends in -a, and their prohibition in -es.
const AR = anyOf(`
  us utiliz utilic ejecut agreg agregu toc toqu edit modific modifiqu cambi borr elimin cre pregunt revis comprueb
  prueb verific verifiqu formate compil despliega despliegu public publiqu instal actualiz actualic import nombr llam
  document coment explic expliqu contest habl mencion firm evit ignor guard dej valid orden trabaj gener renombr
  desactiv activ empiez empiec termin consult avis commite pushe merge fusion lanz lanc salt mezcl emple
  confirm envi enví mand prob despleg reinici instal desinstal almacen registr mostr muestr expliqu formate fuerz fuerc forz copi
  cerr cierr busc busqu mir analiz analic valid respet conserv separ agrup etiquet refactoriz refactoric mocke hardcode resete rebase`);
const DO = `(?:${AR}(?:a|e|ad|ar|amos)|${anyOf("haz hacer pon poner escribe escribir responde responder añade añadir incluye incluir corre sube subir mantén sigue pide lee prefiere abre sé di muestra escribí hacé usá poné hacemos escribimos subimos")})(?:me|l[oa]s?)?`;
const DONT = `(?:${AR}(?:es|en|éis|ar|emos|amos)|${anyOf("hagas hacer pongas escribas respondas añadas incluyas corras subas subir sobrescribas muevas asumas inventes abras digas supongas expongas compartas omitas imprimas reescribas hacemos subimos")})`;
const MUST = "(?:debes|debemos|tienes que|hay que|quiero que)";
const END = String.raw`(?![\p{L}\d])`;
const ONWARD = anyOf(
  "a_partir_de_(?:ahora|hoy) de_(?:ahora|aqu[ií])_en_(?:adelante|más) desde_ahora en_adelante en_lo_sucesivo",
);
const PART = anyOf(`
  funci[oó]n m[eé]todo endpoint ruta componente bot[oó]n formulario modal p[aá]gina pantalla campo columna consulta clase
  par[aá]metro variable app aplicaci[oó]n`);
const BEHAVES = anyOf(
  "devuelve retorna lanza caduca expira acepta rechaza recibe muestra redirige responde falla funciona",
);
const WHEN = "(?:(?:cuando|antes de|después de|en|para|al|si) [^,]{2,80}, |en este (?:repo|repositorio|proyecto) )";

export const spanish: Language = {
  cue: pattern`recu[eé]rd|record[aá]|acu[eé]rdate|memoriza|siempre|nunca|jamás|\bno |ahora|adelante|de hoy|en más|sucesivo|en cuenta|ten presente|toma nota|deja de|en (?:vez|lugar)|proyectos|\brepos\b|repositorios`,
  filler: pattern`^¡?(?:${anyOf("vale bueno ok y pero también además por_favor porfa oye ojo gracias por_cierto otra_vez")}[,:]? |no, )*`,
  remember: pattern`(?:^|,? y |, )(?:recuerd[ae]|record[aá]|acu[eé]rdate(?: de)?|ten siempre en cuenta|memoriza)(?: siempre)?(?: que${END}| esto ?:|:|,|(?= \p{L}+r (?:siempre|nunca) | (?:siempre|nunca) \p{L}+r )) ?`,
  reminds: pattern`^(?:no (?:olvides|te olvides de)|ten (?:en cuenta|presente)(?: para el futuro)?|toma nota de) que ?`,
  rememberThat: pattern`^(?:recu[eé]rdalo|recuerda es[ot]o?)[.!]*$`,
  fromNowOn: pattern`(?:^|[,;] (?:y |pero )?| y )(?<start>${ONWARD})[,:]? (?!voy |falla)|^(?:no ${DONT}|${DO}) .* ${ONWARD}[.!]*$`,
  describes: pattern`^(?:el|la|est[ae]|es[ae]) (?:${PART}|(?:\S+ ){1,3}${BEHAVES})${END}|^(?:el|los) (?:usuarios?|clientes?) (?:ya |no )*(?:pueden?|podrán?|deben?|ven?|verán?|tienen?)${END}`,
  everywhere: pattern`\b(?:en|para) (?:todos (?:mis|los)|cualquiera de mis|cada uno de mis) (?:proyectos|repos|repositorios)\b`,
  // "Siempre usa X" may also describe what a program does. People who mean that name the program first.
  standing: pattern`^${WHEN}?(?:siempre ${DO}|${DO} siempre|(?:nunca|jamás) (?:me |l[oa]s? )?${DONT}|no ${DONT} (?:nunca|jamás)|(?:siempre|nunca) ${MUST}|${MUST} (?:\S+ )?(?:siempre|nunca))${END}|^${DO} .{1,80}(?:,| y| pero) (?:y )?(?:nunca|jamás) \S`,
  specifies: pattern`^siempre (?:valida|genera|guarda|crea|deja)${END}`,
  directs: pattern`\b(?:siempre|nunca|jamás|debes?|prefiero|quiero|usamos|solo)${END}|^(?:no ${DONT}|${DO}) `,
  passing: pattern`\b(?:por ahora|de momento|por el momento|esta vez|(?<!de )hoy|ayer|hasta que|(?:en|para) est[ae] (?:tarea|sesión|conversación|cambio|caso|función|pr))${END}|\b(?:hagas|haz) es[ot]o?(?: otra vez| más)?[.!]*$`,
  // What programs do reads the same as an order, and is mostly a complaint.
  doubtful: pattern`^siempre (?:abre|envía|manda|borra|elimina|muestra|cierra|reinicia|lanza|salta|termina|ignora|cambia) (?!.*\b(?:antes|después) de)|\b(?:todavía|aún|no (?:s[eé]|entiendo) por ?qu[eé]|ya l[oa] (?:hice|ejecuté|corrí)|siempre (?:falla|se|\S+ (?:much|demasiad)[oa]s?)|(?:una?|el mismo) (?:error|excepción))${END}`,
  corrections: [
    pattern`(?:^|[,;] | y )(?:no|nunca|jamás) (?<verb>${DONT})${END}(?: nunca| jamás)? ?(?<what>[^,;]*)`,
    pattern`^deja de (?<verb>\p{L}+r) (?<what>[^,;]+)`,
    pattern`^(?:siempre )?(?<verb>usa|usamos|utiliza|ejecuta) [^,;]{1,60}?(?:(?:,| y|, y) (?:no|nunca|jamás)|,? en (?:vez|lugar) de) (?<what>[^,;]+)`,
  ],
  changes: pattern`^(?:to[cq]|edit|modifi|cambi|sobrescrib|escrib)`,
  runs: pattern`^(?:ejecut|corr|lan[zc])`,
  anywhere: pattern`^(?:\s*(?:aquí|nunca|más|por favor|a mano|directamente|manualmente|en este (?:repo|repositorio|proyecto)|porque.*))*[\s.!]*$`,
};
