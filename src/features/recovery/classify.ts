import type { EventPayloads } from "../../pipeline/events.js";

export type Failure =
  /** Rate-limited, overloaded or out of quota: another model may serve. */
  | "capacity"
  /** The model does not exist, or this account may not use it. */
  | "unusable"
  | "overflow"
  | "tool-result"
  | "thinking-order"
  /** The provider refuses the history's thinking, whatever its order. */
  | "thinking-refused"
  /** The history ends on the assistant's words, which this model will not go on from. */
  | "prefill"
  | "other";

/** 520 to 524 are from Cloudflare, about the provider behind it. */
const CAPACITY_STATUSES = [402, 408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524, 529];
const UNUSABLE_STATUSES = [401, 403, 404];
const BAD_REQUEST_STATUSES = [400, 422];

const ABORT = /abort|cancel|interrupted by/i;
/** With the network down every model fails alike, and none should be made to rest for it. */
const NETWORK =
  /ECONN|ENOTFOUND|EAI_AGAIN|ENETUNREACH|ETIMEDOUT|getaddrinfo|fetch failed|(?:unable to|cannot) connect|socket|network error|connection (?:error|refused|reset|lost)/i;
const CAPACITY =
  /rate[ _-]?limit|too[ _]many[ _]requests|overload|quota|(?:usage|free) limit|resource[ _]exhausted|at capacity|throttl|credit balance|insufficient (?:credit|balance|funds)|(?:service|temporarily) unavailable|(?:^|status|code|error|http)\W{0,3}(?:408|429|503|52[0-49])\b/i;
/** Whole phrases, since a bad request or a bad key may well mention a quota or billing. */
const SPENT = new RegExp(
  [
    "(?:balance|credits?|quota) (?:is |are )?(?:too low|insufficient|not enough)",
    "(?:insufficient|not enough|out of|no remaining|used all)[ _](?:\\w+[ _]){0,2}(?:credits?|balance|funds|quota|usage)\\b",
    "(?:quota|credits?|balance|budget|free tier|(?:usage|spend|spending|billing|hard|key|monthly|daily|rate)[ _]limits?)[ _]?(?:[\\w']+ ){0,5}(?:exceeded|exhausted|reached|depleted|used up)",
    "(?:exceeded|exhausted|reached|hit) (?:[\\w']+ ){0,4}(?:quota|balance|budget|(?:usage|spend|spending|billing) (?:limit|cap))",
    "(?:not|n't) have (?:any|enough) credits|ExceededBudget|arrearage|overdue|余额不足|额度不足|额度已用尽|欠费",
  ].join("|"),
  "i",
);
const UNUSABLE = /model[ _]?not[ _]?found|ProviderAuthError/i;

/** A bad request has one status whatever is wrong with it, so only its words say whether it can be repaired. */
const REPAIRABLE: readonly [Failure, RegExp][] = [
  [
    "overflow",
    /ContextOverflow|(?:prompt|input) (?:is )?too long|context[ _](?:length|window|size|limit)|too many (?:input )?tokens|token count.{0,40}exceeds|maximum prompt length/i,
  ],
  [
    "tool-result",
    /tool_use.{0,120}(?:without|tool_result)|tool_calls.{0,120}(?:must be followed|did not have response)|no tool output found|tool results? (?:is|are) missing/is,
  ],
  [
    "thinking-refused",
    /thinking is disabled|invalid.{0,20}signature.{0,30}thinking|thinking.{0,120}(?:cannot be modified|final block)|final block.{0,120}thinking/is,
  ],
  [
    "thinking-order",
    /expected .{0,3}thinking|(?:first block|must start with).{0,120}thinking|thinking.{0,120}first block/is,
  ],
  ["prefill", /not support.{0,40}prefill|must end with a user message/i],
];

/** By status first, and by text only where the host gives no status or providers use the status for several things. */
export function classify({ status, name = "", message, retrying }: EventPayloads["ModelError"]): Failure {
  const text = `${name} ${message.slice(0, 2000)}`.trim();
  const repairable = REPAIRABLE.find(([, pattern]) => pattern.test(text))?.[0];
  if (status !== undefined) {
    if (CAPACITY_STATUSES.includes(status)) return "capacity";
    if ((status === 400 || status === 403) && !repairable && SPENT.test(text)) return "capacity";
    if (UNUSABLE_STATUSES.includes(status)) return "unusable";
    if (status === 413) return "overflow";
    return (BAD_REQUEST_STATUSES.includes(status) && repairable) || "other";
  }
  if (ABORT.test(name) || NETWORK.test(text)) return "other";
  if (CAPACITY.test(text)) return "capacity";
  if (repairable) return repairable;
  if (SPENT.test(text)) return "capacity";
  if (UNUSABLE.test(text)) return "unusable";
  // A host retries only what it takes for a passing fault. One that tells nothing leaves nothing better to assume.
  return (retrying || text === "") && !ABORT.test(text) ? "capacity" : "other";
}

/** A balance or quota that is used up, which no prompt will get past soon. */
export const isSpent = (event: EventPayloads["ModelError"]): boolean =>
  classify(event) === "capacity" && SPENT.test(event.message.slice(0, 2000));
