export type { Tables } from "./schema/tables.js";
