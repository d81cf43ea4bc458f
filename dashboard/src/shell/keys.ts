/** Moves the focus to the next or the previous `data-row` inside `within`. */
export function stepRows(within: ParentNode, step: 1 | -1): void {
  const rows = [...within.querySelectorAll<HTMLElement>("[data-row]")];
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, at + step)]?.focus();
}

/** A control offers a key through `aria-keyshortcuts`, which also tells screen readers of it. */
export function onShortcut(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey || (target as Element).closest("input, textarea, select, dialog")) return;
  if (key === "j" || key === "k") {
    stepRows(document, key === "j" ? 1 : -1);
    return;
  }
  const control = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  control.focus();
  if (control instanceof HTMLInputElement) control.select();
  else control.click();
}
