/** The server's JSON routes. */
import { warnOnce } from "./checks.js";
import { loginHeader, withoutLogin } from "./proxy.js";

const TIMEOUT_S = 5;

export class Refusal extends Error {
  /** `status` is 0 where no server answered. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  /** Whether the same request may work in a moment. */
  get passing(): boolean {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

export interface Asking {
  body?: object;
  token?: string;
  timeoutS?: number;
}

/** GET a route of the server at `url`, or POST to it where there is a body. */
export async function request<T>(url: string, route: string, asking: Asking = {}): Promise<T> {
  const { body, token, timeoutS = TIMEOUT_S } = asking;
  const headers = token ? { Authorization: `Bearer ${token}` } : loginHeader(url, url);
  const post = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), timeoutS * 1000);
  const address = `${withoutLogin(url).replace(/\/+$/, "")}/api/${route}`;
  const reply = await fetch(address, { headers, signal: patience.signal, ...post }).catch(() => null);
  const fields = (await reply?.json().catch(() => null)) as (T & { error: string; warning?: string }) | null;
  clearTimeout(timer);
  if (patience.signal.aborted) throw new Refusal(0, `the server did not answer within ${timeoutS} s`);
  if (!reply)
    throw new Refusal(0, `the server cannot be reached${isElsewhere(address) ? ", or lacks --allow-origin" : ""}`);
  if (!fields) throw new Refusal(reply.ok ? 0 : reply.status, `no rezhorde server answered (status ${reply.status})`);
  if (fields.warning) warnOnce(`/api/${route.split("?")[0]}: ${fields.warning}`);
  if (!reply.ok) throw new Refusal(reply.status, fields.error);
  return fields;
}

/** A browser does not tell a page why another origin refused it. */
function isElsewhere(url: string): boolean {
  const here = (globalThis as { location?: { origin: string } }).location?.origin;
  return here !== undefined && /^https?:/.test(url) && !url.startsWith(here);
}
