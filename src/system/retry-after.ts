/** How long a provider asks to be left alone, from its response's lower-cased headers. */
export function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const after = headers["retry-after"] ?? "";
  const readings = [Number.parseFloat(headers["retry-after-ms"] ?? ""), after ? Number(after) * 1000 : Number.NaN];
  return [...readings, Date.parse(after) - Date.now()].find((ms) => ms >= 0);
}
