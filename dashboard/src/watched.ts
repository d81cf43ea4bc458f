import { useLayoutEffect, useState } from "preact/hooks";

/** A value outside the component tree. A component that calls `useWatched` on it is drawn again when it changes. */
export class Watched<T> {
  readonly listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    for (const listener of this.listeners) listener();
  }
}

export function useWatched<T>(watched: Watched<T>): T {
  const [, setSeen] = useState(watched.value);
  useLayoutEffect(() => {
    const listener = (): void => setSeen(watched.value);
    watched.listeners.add(listener);
    listener();
    return () => void watched.listeners.delete(listener);
  }, [watched]);
  return watched.value;
}
