/** The server's JSON routes. Paths are relative, so that the game also works under a proxy's sub-path. */

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export async function api<T>(path: string, body?: object, token?: string): Promise<T> {
  const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};
  const post = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const reply = await fetch(`api/${path}`, { headers, ...post }).catch(() => null);
  const fields = await reply?.json().catch(() => null);
  if (!reply || !fields) throw new Refusal(0, "the server cannot be reached");
  if (!reply.ok) throw new Refusal(reply.status, fields.error);
  return fields;
}

export function reasonOf(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).replace(/^name: /, "the name ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}
