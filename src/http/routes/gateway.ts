import type { LocalRoutes } from "../route.js";

export const gatewayRoutes: LocalRoutes = () => [];
