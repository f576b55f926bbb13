/** The server that these pages came from. Its address is the page's folder, so a proxy's sub-path works too. */
import { type Asking, request } from "./lib/api";

export const SERVER_URL = new URL(".", location.href).href;

export function api<T>(route: string, asking?: Asking): Promise<T> {
  return request<T>(SERVER_URL, route, asking);
}

export function reasonOf(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).replace(/^name: /, "the name ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}
