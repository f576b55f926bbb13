/** The player's messages for the script. Each is repeated until it is heard, and held until no crash can undo it. */
import { encode } from "@msgpack/msgpack";
import { mistake } from "./checks.js";
import {
  MESSAGE_TYPE_CHARS,
  type Receipt,
  SEND_REPEAT_S,
  SENT_BYTES,
  SENT_WAITING,
  type Send,
  type Sent,
} from "./generated.js";
import { plainCopy } from "./plain.js";

// A program that sends without a pause must not flood the server.
const SEND_GAP_S = 0.05;
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;

export class Outbox {
  readonly stream = Math.floor(Math.random() * 2 ** 48);
  /** The number of the last message that the server has read. */
  heard = 0;
  private kept = 0;
  /** Those that follow `kept`. */
  private held: { message: Sent; bytes: number }[] = [];
  private sent = { upTo: 0, atS: -Infinity };

  /** The number of the newest message. */
  get last(): number {
    return this.kept + this.held.length;
  }

  add(type: string, data: unknown): void {
    if (!isType(type)) throw mistake("type", `a text of 1 to ${MESSAGE_TYPE_CHARS} printable characters`, type);
    const message = { type, data: plainCopy(data, "data") };
    const bytes = encode(message).length;
    if (bytes > SENT_BYTES) throw new RangeError(`a message may hold ${SENT_BYTES} bytes, and this one has ${bytes}`);
    if (this.held.length >= SENT_WAITING) throw new RangeError(`${SENT_WAITING} messages are waiting for the server`);
    this.held.push({ message, bytes });
  }

  /** Takes each post's receipt, or its lack of one. */
  take(receipt: Receipt | null | undefined): void {
    const ours = receipt?.stream === this.stream ? receipt : { heard: 0, kept: 0 };
    if (ours.kept > this.kept) {
      this.held.splice(0, ours.kept - this.kept);
      this.kept = ours.kept;
    }
    this.heard = Math.max(ours.heard, this.kept);
  }

  due(nowS: number): Send[] {
    const messages = this.unheard();
    if (!messages.length) return [];
    const upTo = this.heard + messages.length;
    const waitS = upTo > this.sent.upTo ? SEND_GAP_S : SEND_REPEAT_S;
    if (nowS < this.sent.atS + waitS) return [];
    this.sent = { upTo, atS: nowS };
    return [{ t: "send", stream: this.stream, first: this.heard + 1, messages, kept: this.kept }];
  }

  /** As many as fit one payload. */
  private unheard(): Sent[] {
    const messages: Sent[] = [];
    let room = SENT_BYTES;
    for (const { message, bytes } of this.held.slice(this.heard - this.kept)) {
      room -= bytes;
      if (room < 0) break;
      messages.push(message);
    }
    return messages;
  }
}

function isType(type: unknown): boolean {
  return typeof type === "string" && type !== "" && [...type].length <= MESSAGE_TYPE_CHARS && !UNPRINTABLE.test(type);
}
