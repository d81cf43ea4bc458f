// The dashboard imports this file, so it must not import the schema library.

/** Each right includes the ones before it. */
export const RIGHTS = ["read", "write", "review", "admin"] as const;
export type Right = (typeof RIGHTS)[number];

export const allows = (role: string | null | undefined, right: Right): boolean =>
  RIGHTS.indexOf(role as Right) >= RIGHTS.indexOf(right);
