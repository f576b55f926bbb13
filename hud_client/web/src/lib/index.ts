/** The rezhorde client. Start with `connect`. It touches no DOM, and runs in browsers and in Node. */
export { type Asking, Refusal, request } from "./api.js";
export { Client, connect, type Frame, fetchGame, type Joining, join, now } from "./client.js";
export * from "./game.js";
export * from "./generated.js";
export type { Loss, Message } from "./inbox.js";
export type { Intent } from "./intent.js";
export type { Listeners } from "./listeners.js";
export { reach } from "./movement.js";
export { boundsOf, coverOf, isBroken, nearestPoint, Props } from "./props.js";
export { listRooms, matchRoom, openRoom, type WantedRoom } from "./rooms.js";
export { frameAt, type LaidStamp, matrixBounds, Tiles } from "./tiles.js";
export { blend, flown, type Moment, type Shown } from "./timeline.js";
export { Trigger } from "./trigger.js";
export { unpackRows, unpackView } from "./wire.js";
