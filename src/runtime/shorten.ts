// The runtime takes events up to a size, since it parses them on the thread that answers every session.

export const MAX_EVENT_BYTES = 16 * 1024 * 1024;

/** Tried in turn. The first leaves a command longer than the shell parser reads, so that it is still refused as such. */
const LIMITS = [
  { chars: 2 * 1024 * 1024, items: 10_000 },
  { chars: 64 * 1024, items: 1000 },
  { chars: 4096, items: 50 },
];

function cut(value: unknown, limit: (typeof LIMITS)[number]): unknown {
  if (typeof value === "string" && value.length > limit.chars) {
    const end = limit.chars / 2;
    return `${value.slice(0, end)}\n[Cortex left out ${value.length - limit.chars} characters]\n${value.slice(-end)}`;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.slice(0, limit.items).map((item) => cut(item, limit));
  const fields = Object.entries(value).slice(0, limit.items);
  return Object.fromEntries(fields.map(([name, field]) => [name, cut(field, limit)]));
}

export const fits = (event: unknown): boolean => Buffer.byteLength(JSON.stringify(event)) <= MAX_EVENT_BYTES;

/** The event itself if the runtime takes it, or else a copy without the middle of long texts and the end of long lists. */
export function shortened<Event>(event: Event): Event {
  let short = event;
  for (const limit of LIMITS) {
    if (fits(short)) break;
    short = cut(event, limit) as Event;
  }
  return short;
}
