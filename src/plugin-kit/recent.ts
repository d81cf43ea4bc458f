const MAX_SESSIONS = 1000;

/** Finds or makes a session's entry. Hosts need not say when a session ends, so the longest unused are forgotten. */
export function recentEntry<T>(sessions: Map<string, T>, id: string, create: () => NoInfer<T>): T {
  const entry = sessions.get(id) ?? create();
  sessions.delete(id);
  sessions.set(id, entry);
  if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value as string);
  return entry;
}
