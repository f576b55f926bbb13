/** The compact encoding: reads views, and writes inputs. */
import { decode } from "@msgpack/msgpack";
import { COMPACT, LAYOUTS, type View } from "./generated";

const MARK = 0xc1;
const SCALES: Record<string, number> = COMPACT.scales;
const TYPES = {
  "?": [1, (data, at) => data.getUint8(at)],
  B: [1, (data, at) => data.getUint8(at)],
  H: [2, (data, at) => data.getUint16(at, true)],
  I: [4, (data, at) => data.getUint32(at, true)],
  Q: [8, (data, at) => data.getUint32(at, true) + data.getUint32(at + 4, true) * 2 ** 32],
  f: [4, (data, at) => data.getFloat32(at, true)],
  d: [8, (data, at) => data.getFloat64(at, true)],
} satisfies Record<string, [number, (data: DataView, at: number) => number]>;
type Type = keyof typeof TYPES;
type Numbers = Record<string, number>;

class Reader {
  private data: DataView;
  at = 1;

  constructor(private bytes: Uint8Array) {
    this.data = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  number(type: Type): number {
    const [size, read] = TYPES[type];
    this.at += size;
    return read(this.data, this.at - size);
  }

  fields(types: Record<string, Type>): Numbers {
    return Object.fromEntries(Object.entries(types).map(([name, type]) => [name, this.number(type)]));
  }

  rows(columns: string[], me: Numbers): Numbers[] {
    const count = this.number("H");
    if (!count) return [];
    const origin: Record<string, number | undefined> = { id: this.number("I"), x: me.x, y: me.y, x2: me.x, y2: me.y };
    const widths = Array.from({ length: this.number("B") }, () => this.number("B"));
    const stride = Math.ceil(widths.reduce((sum, width) => sum + width, 0) / 8);
    return Array.from({ length: count }, () => {
      const row: Numbers = {};
      let bit = this.at * 8;
      for (const [column, name] of columns.entries()) {
        const width = widths[column] ?? 0;
        const whole = this.bits(bit, width);
        const scale = SCALES[name];
        row[name] = (scale ? (whole % 2 ? -(whole + 1) : whole) / 2 / scale : whole) + (origin[name] ?? 0);
        bit += width;
      }
      this.at += stride;
      return row;
    });
  }

  /** By arithmetic, since a column may be wider than the 32 bits that shifts have. */
  private bits(start: number, width: number): number {
    let value = 0;
    for (let done = 0; done < width; ) {
      const offset = (start + done) % 8;
      const taken = Math.min(8 - offset, width - done);
      value += (((this.bytes[(start + done) >> 3] ?? 0) >> offset) & ((1 << taken) - 1)) * 2 ** done;
      done += taken;
    }
    return value;
  }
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
