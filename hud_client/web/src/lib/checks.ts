/** The mistakes that plain JavaScript lets through. One that a released library put up with is only a warning. */

const warned = new Set<string>();

export function mistake(what: string, wanted: string, given: unknown): TypeError {
  return new TypeError(`${what} should be ${wanted}, not ${shown(given)}`);
}

/** Once for each `what`, since a mistake may be made on every frame. */
export function warnOf(what: string, wanted: string, given: unknown): void {
  if (!warned.has(what)) warnOnce(mistake(what, wanted, given).message, what);
}

export function warnOnce(text: string, key = text): void {
  if (!warned.has(key)) console.warn(`rezhorde: ${text}`);
  warned.add(key);
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(plain).join(", ")}]`;
  if (typeof value !== "object" || value === null) return plain(value);
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${plain(field)}`);
  return `{ ${fields.join(", ")} }`;
}

/** JSON would show NaN as null. */
function plain(value: unknown): string {
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}
