/** The rezhorde client. Start with `connect`. It touches no DOM, and runs in browsers and in Node. */
export { type Asking, Refusal, request } from "./api";
export { Client, connect, type Frame, fetchGame, type Joining, join, type Listeners, now, openRoom } from "./client";
export * from "./game";
export * from "./generated";
export { reach } from "./movement";
export type { Intent } from "./session";
export { blend, flown, type Moment, type Shown } from "./timeline";
export { Trigger } from "./trigger";
export { unpackRows, unpackView } from "./wire";
