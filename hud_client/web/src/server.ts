/** The server that these pages came from. Its address is the page's folder, so a proxy's sub-path works too. */
import { type Asking, request } from "./lib";

export const SERVER_URL = new URL(".", location.href).href;

export function api<T>(route: string, asking?: Asking): Promise<T> {
  return request<T>(SERVER_URL, route, asking);
}

export function reasonOf(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).replace(/^name: /, "the name ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The private room that this page's address names. */
export const ROOM = new URLSearchParams(location.search).get("room")?.replace(/[\s-]/g, "").toUpperCase() || null;

/** A route, for that room. */
export function inRoom(route: string): string {
  return ROOM ? `${route}${route.includes("?") ? "&" : "?"}room=${encodeURIComponent(ROOM)}` : route;
}
