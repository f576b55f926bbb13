/** The compact encoding: reads views, and writes inputs. */
import { decode } from "@msgpack/msgpack";
import { COMPACT, type Input, LAYOUTS, type View } from "./generated";

const MARK = 0xc1;
const SCALES: Record<string, number> = COMPACT.scales;
const SIZES = { "?": 1, B: 1, H: 2, I: 4, Q: 8, f: 4, d: 8 };
// So many bits can be shifted out of four bytes, wherever in the first they begin.
const WORD_BITS = 24;
type Type = keyof typeof SIZES;
type Numbers = Record<string, number>;

class Reader {
  private data: DataView;
  at = 1;

  constructor(private bytes: Uint8Array) {
    this.data = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  number(type: Type): number {
    const { data, at } = this;
    this.at += SIZES[type];
    if (type === "f") return data.getFloat32(at, true);
    if (type === "d") return data.getFloat64(at, true);
    return this.bits(at * 8, SIZES[type] * 8);
  }

  fields(types: Record<string, Type>): Numbers {
    const fields: Numbers = {};
    for (const [name, type] of Object.entries(types)) fields[name] = this.number(type);
    return fields;
  }

  rows(names: string[], me: Numbers): Numbers[] {
    const count = this.number("H");
    if (!count) return [];
    const firstId = this.number("I");
    const widths = Array.from({ length: this.number("B") }, () => this.number("B"));
    const stride = Math.ceil(widths.reduce((sum, width) => sum + width, 0) / 8);
    if (this.at + count * stride > this.bytes.length) throw new RangeError("a compact view is cut short");
    const blank = Object.fromEntries(names.map((name) => [name, Number.NaN]));
    const rows: Numbers[] = Array.from({ length: count }, () => ({ ...blank }));
    let start = this.at * 8;
    for (const [column, name] of names.entries()) {
      const width = widths[column] ?? 0;
      const meaning = meaningOf(name, width, firstId, me);
      rows.forEach((row, number) => {
        row[name] = meaning(this.bits(start + number * stride * 8, width), row);
      });
      start += width;
    }
    this.at += count * stride;
    return rows;
  }

  private bits(start: number, width: number): number {
    if (width > WORD_BITS)
      return this.bits(start, WORD_BITS) + this.bits(start + WORD_BITS, width - WORD_BITS) * 2 ** WORD_BITS;
    let word = 0;
    for (let byte = (start + width - 1) >> 3; byte >= start >> 3; byte--) word = (word << 8) | (this.bytes[byte] ?? 0);
    return (word >>> (start & 7)) & ((1 << width) - 1);
  }
}

/** What a column's whole number stands for, given the columns before it. */
function meaningOf(name: string, width: number, firstId: number, me: Numbers): (whole: number, row: Numbers) => number {
  const scale = SCALES[name];
  if (!scale) return name === "id" ? (whole) => whole + firstId : (whole) => whole;
  if (name === "x" || name === "y") {
    // The nearest to the player of all the places that end in these bits.
    const span = 2 ** width;
    const least = Math.floor((me[name] ?? 0) * scale - span / 2);
    return (whole) => (((whole - least) & (span - 1)) + least) / scale;
  }
  const from = { x2: "x", y2: "y" }[name];
  return (whole, row) => unzigzag(whole) / scale + (from ? (row[from] ?? 0) : 0);
}

function unzigzag(whole: number): number {
  return whole % 2 ? -(whole + 1) / 2 : whole / 2;
}

export function isCompact(payload: Uint8Array): boolean {
  return payload[0] === MARK;
}

export function unpackCompact(payload: Uint8Array): View {
  const reader = new Reader(payload);
  const head = reader.fields(COMPACT.head);
  const me = reader.fields(COMPACT.me);
  const arrays = Object.entries(LAYOUTS).map(([name, layout]) => [name, reader.rows(Object.keys(layout), me)]);
  const extras = reader.at < payload.length ? (decode(payload.subarray(reader.at)) as object) : {};
  const state = COMPACT.states[me.state ?? 0];
  return { ...extras, ...head, ...Object.fromEntries(arrays), t: "view", paused: !!head.paused, me: { ...me, state } };
}

export function packInput(input: Input): Uint8Array {
  const values = { ...input, move_x: input.move?.[0], move_y: input.move?.[1] };
  const types = Object.entries(COMPACT.input) as [keyof typeof COMPACT.input, Type][];
  const bytes = new Uint8Array(types.reduce((size, [, type]) => size + SIZES[type], 1));
  const data = new DataView(bytes.buffer);
  bytes[0] = MARK;
  let at = 1;
  for (const [name, type] of types) {
    const value = Number(values[name] ?? 0);
    if (type === "f") data.setFloat32(at, value, true);
    else if (type === "d") data.setFloat64(at, value, true);
    // A byte keeps the lowest eight bits of what it is given.
    else for (let byte = 0; byte < SIZES[type]; byte++) bytes[at + byte] = value / 256 ** byte;
    at += SIZES[type];
  }
  return bytes;
}
