// Generated from protocol/ by `make generate`. Change it there.

export const CALL_REPEAT_S = 1.0;
export const CALL_TRIES = 4;
export const SHOT_GRACE_M = 0.2;
export const SHOT_GRACE_PER_M = 0.015;
export const TAP_HOLD_S = 0.3;
export const WISH_REPEAT_S = 0.5;
export const USE_REACH_M = 2.0;
export const DATA_DEPTH = 16;
export const MESSAGE_TYPE_CHARS = 40;
export const SENT_BYTES = 900;
export const SENT_WAITING = 1024;
export const SEND_REPEAT_S = 0.25;
export const GOT_EVERY_S = 0.2;

export const USE_KEY = "e";

export const TOUCH_M = 0.001;

export const SKIN_M = 0.01;

export const NO_KIND = 255;
export const GUN_KIND = 128;

export const Flag = {
  asleep: 1,
  waking: 2,
  stunned: 4,
  thrall: 8,
  suspended: 16,
  striking: 32,
  lockedOnYou: 64,
  unplaced: 128,
  stranded: 64,
  offPad: 128,
} as const;

export const AvatarFlag = {
  protected: 1,
  slowed: 2,
  charmed: 4,
  waiting: 8,
  down: 16,
} as const;

export const EventType = {
  shot: 1,
  hit: 2,
  guard: 3,
  kill: 4,
  strike: 5,
  death: 6,
  blast: 7,
  pickup: 8,
  stun: 9,
  raise: 10,
  down: 11,
  revive: 12,
  heal: 13,
  propHit: 14,
  propBreak: 15,
  effect: 16,
} as const;

export const PickupType = {
  medkit: 0,
  stun: 1,
  charm: 2,
} as const;

export const LAYOUTS = {
  monsters: {"id": "u4", "x": "f4", "y": "f4", "kind": "u1", "health": "u1", "flags": "u2"},
  avatars: {"id": "u4", "x": "f4", "y": "f4", "aim": "f4", "health": "u1", "flags": "u1"},
  pickups: {"id": "u4", "x": "f4", "y": "f4", "type": "u1"},
  events: {"id": "u4", "x": "f4", "y": "f4", "x2": "f4", "y2": "f4", "amount": "f4", "amount2": "f4", "player": "u4", "monster": "u4", "type": "u1", "kind": "u1"},
  projectiles: {"id": "u4", "x": "f4", "y": "f4", "vx": "f4", "vy": "f4", "kind": "u1"},
} as const;

export const COMPACT = {
  head: {"epoch": "Q", "tick": "I", "time_s": "d", "due_at": "d", "roll_call_in_s": "f", "population": "H", "paused": "?"},
  me: {"id": "I", "state": "B", "run": "I", "x": "f", "y": "f", "hp": "f", "ammo": "H", "reload_s": "f", "kills": "I", "run_s": "f", "speed_mps": "f", "flags": "B", "seq": "Q", "held_s": "f"},
  states: ["waiting", "active", "dead"],
  scales: {"x": 40, "y": 40, "x2": 40, "y2": 40, "vx": 40, "vy": 40, "aim": 40, "amount": 100, "amount2": 100},
  input: {"seq": "Q", "move_x": "f", "move_y": "f", "aim": "f", "fire": "?", "reload": "?", "taps": "I", "ack": "I", "seen_s": "d"},
} as const;

export type Monster = Record<keyof typeof LAYOUTS.monsters, number>;

export type Avatar = Record<keyof typeof LAYOUTS.avatars, number>;

export type Lying = Record<keyof typeof LAYOUTS.pickups, number>;

export type GameEvent = Record<keyof typeof LAYOUTS.events, number>;

export type Flying = Record<keyof typeof LAYOUTS.projectiles, number>;

/** A row from its values. A literal is many times quicker than a loop over names. */
export const MAKE_ROW = {
  monsters: (values: Float64Array) => ({ id: values[0], x: values[1], y: values[2], kind: values[3], health: values[4], flags: values[5] }),
  avatars: (values: Float64Array) => ({ id: values[0], x: values[1], y: values[2], aim: values[3], health: values[4], flags: values[5] }),
  pickups: (values: Float64Array) => ({ id: values[0], x: values[1], y: values[2], type: values[3] }),
  events: (values: Float64Array) => ({ id: values[0], x: values[1], y: values[2], x2: values[3], y2: values[4], amount: values[5], amount2: values[6], player: values[7], monster: values[8], type: values[9], kind: values[10] }),
  projectiles: (values: Float64Array) => ({ id: values[0], x: values[1], y: values[2], vx: values[3], vy: values[4], kind: values[5] }),
};

export interface Action {
  /** The name that players see; by default, its key in the table. */
  title: string | null;
  /** A letter, a digit, `shift` or `space`; by default, a spare letter. W, A, S, D, R and E are taken. */
  key: string;
  /** How long after one use it is ready again. */
  cooldown_s: number;
}

export interface Answer {
  t: "answer";
  /** The call's `seq`. */
  seq: number;
  /** The ids of the monsters granted. */
  monsters: number[];
  /** Why there are none: `full`, `too_soon`, `not_active`, `no_rezzer`, `paused`, or `quiet` by a script's choice. */
  reason: string | null;
}

export interface Blast {
  radius_m: number;
  damage: number;
  /** One of the game's `effects`, played where it goes off. */
  effect: string | null;
}

export interface Board {
  /** A line to show large. */
  banner: string | null;
  /** Up to six. */
  counters: Counter[];
  /** A question to answer. */
  choice: Choice | null;
}

export interface Bots {
  /** Whether they take no damage. */
  invulnerable: boolean;
  /** Whether they get views. */
  views: boolean;
}

export interface BrokerAddress {
  host: string;
  port: number;
  tls: boolean;
}

export interface Bye {
  t: "bye";
}

export interface Call {
  t: "call";
  /** Echoed in the answer. Repeating it inside the rate window repeats the answer. */
  seq: number;
}

export interface Choice {
  /** For `choose`. */
  id: number;
  /** The question. */
  prompt: string;
  /** Up to four answers. */
  options: string[];
}

export interface Choose {
  t: "choose";
  /** The choice's `id`. */
  choice: number;
  /** The option's position, from 0. */
  option: number;
}

export interface Counter {
  /** Show it as text. */
  label: string;
  /** A number, or words. */
  value: string | number;
  /** If given, draw `value` as a bar that is full at this. */
  of: number | null;
}

export interface Cut {
  x: number;
  y: number;
  w: number;
  h: number;
  /** Where it lies in the whole frame, if its empty edges were trimmed. */
  left: number;
  top: number;
  /** How long it is shown. */
  seconds: number;
}

export interface Drawing {
  /** The map's own pixels. */
  pixels_per_m: number;
  /** The names in the game's `art` of the pictures that it is drawn from. */
  images: string[];
  /** As `#rrggbbaa`. */
  background: string | null;
  stamps: TileStamp[];
  /** The lowest first. */
  layers: DrawnLayer[];
  /** So many of the map's `walls`, from the first, are in the picture. A client draws the rest itself. */
  walls_shown: number;
  /** Whether the map's `office` is the Tiled map's. */
  office_shown: boolean;
}

export interface DrawnLayer {
  name: string;
  /** Where its grid begins, and what the places in `placed` count from. */
  x: number;
  y: number;
  /** Whether it hides the players. */
  above: boolean;
  opacity: number;
  /** A colour, as `#rrggbb`, that its pictures are multiplied by. */
  tint: string | null;
  grid: TileGrid | null;
  /** In the order of drawing. */
  placed: PlacedStamp[];
  /** Whether what is `placed` is repeated without end, side by side. */
  repeat_x: boolean;
  repeat_y: boolean;
}

export interface Dropped {
  t: "dropped";
  /** `malformed`, `oversized` or `throttled`. */
  reason: string;
  /** The cause, in words for a programmer. */
  detail: string;
}

export interface Effect {
  look: Sprite;
  /** A sound file, relative to this file; empty for none. */
  sound: string | null;
  /** Anything, for your own script and client. */
  data: Record<string, unknown>;
}

export interface Enter {
  t: "enter";
}

export interface Flooring {
  x: number;
  y: number;
  w: number;
  h: number;
  look: "paint" | "tiles" | "planks" | "plates" | "grass";
  color: string;
  /** Painted on it, near the top. */
  title: string | null;
}

export interface FoundRoom {
  room: string;
  url: string;
}

export interface GameInfo {
  /** Each name has its own high-score table. */
  name: string;
  tick_hz: number;
  /** The most monsters at once, ordered ones included. */
  cap: number;
  words: Words;
  rules: Rules;
  player: PlayerStats;
  bots: Bots;
  gun: Gun;
  /** More weapons, with the keys of `gun`, for pickups and scripts to hand out. */
  weapons: Record<string, Gun>;
  ramp: Ramp;
  /** `medkit`, `stun`, `charm` and your own. On the wire a type is its position in this table, from 0. */
  pickups: Record<string, Pickup>;
  /** On the wire a kind is its position in this table, from 0. */
  kinds: Record<string, Kind>;
  /** The kinds of prop, for the map and for scripts to place. */
  props: Record<string, PropKind>;
  /** The game's own buttons. A script gives them meaning. */
  actions: Record<string, Action>;
  /** What whoever opens a room may choose. A script reads them. */
  options: Record<string, Option>;
  /** Sights and sounds, for scripts and blasts to play. On the wire one is its position in this table, from 0. */
  effects: Record<string, Effect>;
  map: Map;
  /** From the name of each picture and sound to its path on the server, which changes whenever the file does. */
  art: Record<string, string>;
  protocol: number;
  epoch: number;
  kind_names: string[];
  body_radius_m: number;
  needs_code: boolean;
  needs_ticket: boolean;
  /** What was chosen for this room, of the game's `options`. */
  room_options: Record<string, string | boolean | number>;
}

export interface Got {
  t: "got";
  /** The post's `series`. */
  series: number;
  /** The one that the HUD holds. */
  revision: number;
}

export interface Guard {
  radius_m: number;
  share: number;
}

export interface Gun {
  /** The name that players see; by default, its key. */
  title: string | null;
  /** What each pellet deals. */
  damage: number;
  shots_per_s: number;
  range_m: number;
  rounds: number;
  reload_s: number;
  pellets: number;
  /** The width of the fan. Several pellets fill it evenly, and a single one strays within it. 360 is a ring. */
  spread_deg: number;
  /** How many further bodies each pellet hits. */
  pierce: number;
  /** Its tracers'. */
  color: string;
  /** Each pellet flies, as far as `range_m`, and does not pierce. */
  projectile: Projectile | null;
  /** Goes off where each pellet ends. It hurts monsters, and props that players can hurt. */
  blast: Blast | null;
  /** A sound file, played when it fires. */
  sound: string | null;
  /** Anything, for your own script and client. */
  data: Record<string, unknown>;
}

export interface HudTopics {
  send: string;
  receive: string;
  roll_call: string;
}

export interface Input {
  t: "input";
  /** Echoed in views as `me.seq`. */
  seq: number;
  /** The direction `[x, y]`; longer than 1 counts as 1. */
  move?: number[];
  /** Radians from +x toward +y. */
  aim?: number;
  /** Whether the trigger is held. */
  fire?: boolean;
  /** A running count of trigger presses. A rise fires once, even if `fire` is false again. */
  taps?: number | null;
  /** Reloads a part-empty gun. */
  reload?: boolean;
  /** The `tick` of the newest view read. A HUD that sends it gets fewer views when it falls behind. */
  ack?: number | null;
  /** The game time that the HUD shows monsters at. Shots are judged against that moment, up to 0.25 s back. */
  seen_s?: number | null;
  /** Running counts: of presses of use, and then of each of the game's `actions` in order. Each rise is a press. */
  presses?: number[];
  /** Any number that names those counts. Choose a new one whenever they start again from 0. */
  tally?: number;
  /** The `revision` of the props that the HUD holds: 0 for the map's. Without it, views tell nothing of props. */
  props_seen?: number | null;
}

export interface Kind {
  health: number;
  speed_mps: number;
  damage: number;
  /** The time between two strikes. */
  cooldown_s: number;
  /** The name that players see; by default, the kind's key. */
  title: string | null;
  /** What the bestiary says of it; by default, its main trait. */
  note: string | null;
  /** How likely a call yields this kind, against the others' weights; 0 for never. */
  weight: number;
  /** Calls yield this kind once the oldest run in progress has lasted this long. */
  from_s: number;
  /** `nearest` keeps choosing; `lock` pursues its first target until that run ends. */
  targeting: "nearest" | "lock";
  /** With `props` it goes for a hunted prop at any distance, and for players only while there is none. */
  hunts: "all" | "players" | "props";
  /** `chase`, or the name of a function in the rezzers' --behaviours file. */
  behaviour: string;
  radius_m: number;
  /** How far it strikes; by default 10 with a projectile. */
  reach_m: number;
  crosses_walls: boolean;
  /** The share of a strike's damage that the monster regains. */
  heal_share: number;
  blast: Blast | null;
  slow: Slow | null;
  guard: Guard | null;
  projectile: Projectile | null;
  look: Look;
  /** A sound file, played when one dies. */
  sound: string | null;
  /** Anything, for your own script and client. */
  data: Record<string, unknown>;
}

export interface Kit {
  /** `gun`, or a key of the game's `weapons`. */
  weapon: string;
  /** This player's rate of fire with it. */
  shots_per_s: number;
  /** Full health. */
  max_hp: number;
  /** Points in the current or last run. */
  points: number;
}

export interface Leave {
  t: "leave";
}

export interface ListedRoom {
  room: string;
  game: string;
  options: Record<string, string | boolean | number>;
  /** Who is there, in a run or not. */
  players: number;
  /** How many it holds. */
  seats: number;
  /** The seats that are neither taken, nor held for a match. */
  free: number;
}

export interface Look {
  /** A picture, or Aseprite's JSON export, relative to this file; empty for none. */
  image: string | null;
  /** `[width, height]` in pixels, which cuts the picture into a grid. Frames count from 0, row by row. */
  frame: number[] | null;
  /** The frames of each, as in `{ walk = [0, 1, 2, 3] }`. Without any, and without tags, all frames are `idle`. */
  animations: Record<string, number[]>;
  /** For an Aseprite tag that has another name than its animation, as in `{ strike = "Attack" }`. */
  tags: Record<string, string>;
  /** Frames a second; by default 8, or Aseprite's own durations. */
  fps: number | null;
  /** How wide a frame is drawn; by default, to suit the thing's size. */
  width_m: number | null;
  /** The point of a frame that lies on the thing's centre, as shares of its width and height. */
  anchor: number[];
  /** How it faces its way. By default, monsters and players `mirror`, projectiles `rotate`, and the rest `never`. */
  turns: "mirror" | "rotate" | "never" | null;
  /** The way that it is drawn facing. */
  faces: "right" | "left" | "up" | "down";
  /** Whether it is blended when it is enlarged. Pixel art is not. */
  smooth: boolean;
  /** The frames of `image`, which by then names the picture itself. */
  sheet: Sheet | null;
  /** The silhouette in the browser HUD. */
  shape: "shambler" | "bones" | "wrapped" | "claw" | "ghost" | "slab" | "bat" | "spider" | "blob" | "star";
  /** Written as `#rrggbb`. */
  color: string;
  /** The one character in the terminal HUD. */
  glyph: string;
  /** Drawn on the silhouette. */
  ornament: "none" | "horns" | "halo" | "sac";
}

export interface Map {
  width_m: number;
  height_m: number;
  walls: Wall[];
  /** Where monsters are rezzed. */
  pads: Rect[];
  /** Covers the whole map with square pads of this side; 0 for none. */
  pad_grid_m: number;
  traps: Trap[];
  /** Each game begins with these. */
  props: MapProp[];
  /** Where runs begin; without any, anywhere free. */
  entrances: Spot[];
  /** The closed room where players wait. */
  office: Rect | null;
  /** How browsers draw the floor, the walls and the lights. It changes no rule. */
  scenery: "garage" | "yard";
  /** What browsers lay over the scenery's floor, in this order. They change no rule. */
  floors: Flooring[];
  /** Whether browsers darken what no lamp or torch lights. By default they do, except over a Tiled map's tiles. */
  lights: boolean | null;
  /** A Tiled map's own tiles, which browsers draw in place of the scenery. */
  drawing: Drawing | null;
}

export interface MapProp {
  /** A key of the game's `props`. */
  kind: string;
  /** Its centre or, if `w` and `h` are given, its top left corner. */
  x: number;
  y: number;
  /** By default, its kind's size. */
  w: number | null;
  h: number | null;
  /** For a script to know it by. */
  name: string | null;
  /** A prompt in place of its kind's. */
  use: string | null;
  /** What `prop.data` starts as. Like the rest of the map, any client can read it. */
  data: Record<string, unknown>;
}

export interface Mate {
  /** As `me.id`. */
  id: number;
  /** Chosen by the player: show it as text, never as markup. */
  name: string;
  /** As `me.state`. */
  state: RunState;
  /** Metres. */
  x: number;
  /** Metres. */
  y: number;
  /** Health. */
  hp: number;
  /** Kills in the current or last run. */
  kills: number;
  /** Whether the host's own back end gave the name, with a ticket. Anyone can type the same one. */
  verified: boolean;
}

export interface Me {
  /** The player's number in `avatars`, `events` and `team`. */
  id: number;
  /** `waiting`, `active` or `dead`. */
  state: RunState;
  /** The number of the current or last run; 0 before the first, and after one that a restart has ended. */
  run: number;
  /** Metres. Outside a run, the centre of the view. */
  x: number;
  /** Metres, growing downward. */
  y: number;
  /** Health. */
  hp: number;
  /** Rounds in the gun. */
  ammo: number;
  /** The time until the gun is loaded; 0 when it is. */
  reload_s: number;
  /** Kills in this run. */
  kills: number;
  /** The length of this run. */
  run_s: number;
  /** The present top speed, for prediction. */
  speed_mps: number;
  /** As in `avatars`. */
  flags: number;
  /** The last input applied. */
  seq: number;
  /** How long that input had been applied when `x` and `y` were taken. */
  held_s: number;
}

export interface Muster {
  /** The ids of those who have. */
  ready: number[];
  /** It starts then at the latest, with those who are ready. */
  starts_in_s: number;
  /** The ids of those who have gone silent, and are waited for. `team` may no longer list them. */
  away: number[];
}

export interface Offer {
  game: string;
  title: string;
  options: Record<string, Option>;
}

export interface Option {
  /** The name that players see; by default, its key. */
  title: string | null;
  /** Texts, numbers, or true and false. */
  choices: (string | boolean | number)[];
  /** One of them; by default, the first. */
  default: string | boolean | number;
}

export interface Outcome {
  /** The script's words for it. */
  text: string | null;
  /** Everyone's together. */
  points: number;
  /** Up to eight, best first. */
  scores: Score[];
}

export interface Pickup {
  /** `weapon` or `heal` if `weapon` or `health` is given. With `none`, only a script gives it meaning. */
  effect: "heal" | "stun" | "charm" | "weapon" | "none";
  /** The mean time between two of these, per active player; 0 for none. */
  every_s: number;
  /** How long one lies on the floor. */
  lies_s: number;
  /** What `heal` gives. */
  health: number;
  /** How far `stun` reaches. */
  radius_m: number;
  /** How long `stun` holds, or how long the thrall fights that `charm` raises from its holder's next kill. */
  seconds: number;
  /** The thrall's damage, as a multiple of its kind's. */
  strength: number;
  /** The weapon that it equips. */
  weapon: string | null;
  /** The name that players see; by default, its key. */
  title: string | null;
  /** What players are told that it does. */
  note: string | null;
  look: PickupLook;
  /** A sound file, played when it is taken. */
  sound: string | null;
  /** Anything, for your own script and client. */
  data: Record<string, unknown>;
}

export interface PickupLook {
  /** A picture, or Aseprite's JSON export, relative to this file; empty for none. */
  image: string | null;
  /** `[width, height]` in pixels, which cuts the picture into a grid. Frames count from 0, row by row. */
  frame: number[] | null;
  /** The frames of each, as in `{ walk = [0, 1, 2, 3] }`. Without any, and without tags, all frames are `idle`. */
  animations: Record<string, number[]>;
  /** For an Aseprite tag that has another name than its animation, as in `{ strike = "Attack" }`. */
  tags: Record<string, string>;
  /** Frames a second; by default 8, or Aseprite's own durations. */
  fps: number | null;
  /** How wide a frame is drawn; by default, to suit the thing's size. */
  width_m: number | null;
  /** The point of a frame that lies on the thing's centre, as shares of its width and height. */
  anchor: number[];
  /** How it faces its way. By default, monsters and players `mirror`, projectiles `rotate`, and the rest `never`. */
  turns: "mirror" | "rotate" | "never" | null;
  /** The way that it is drawn facing. */
  faces: "right" | "left" | "up" | "down";
  /** Whether it is blended when it is enlarged. Pixel art is not. */
  smooth: boolean;
  /** The frames of `image`, which by then names the picture itself. */
  sheet: Sheet | null;
  shape: "cross" | "bolt" | "ankh" | "gun" | "gem";
  color: string;
  glyph: string;
}

export interface PlacedStamp {
  /** Which of the drawing's `stamps`, from 0. */
  stamp: number;
  x: number;
  y: number;
}

export interface Ticket {
  protocol: number;
  player: string;
  password: string;
  mqtt: BrokerAddress;
  ws_url: string;
  /** The broker's own WebSocket listener. It costs the host less than `ws_url`, but a firewall may be in the way. */
  direct_ws_url: string | null;
  /** The way in that the host means clients to use. */
  transport: "tcp" | "websocket";
  name: string;
  topics: HudTopics;
  room: string | null;
}

export interface PlayerStats {
  health: number;
  speed_mps: number;
  look: Sprite;
}

export interface Post {
  /** When it changes, the revision that you hold is 0 again. */
  series: number;
  /** The revision that it follows. */
  since: number;
  /** The one that it leads to. */
  revision: number;
  /** Whether `shown` and `shown_to_me` replace what you hold. Otherwise each of their keys does. */
  whole?: boolean;
  /** Of `game.shown`. */
  shown?: Record<string, unknown>;
  /** Of this player's `shown`. */
  shown_to_me?: Record<string, unknown>;
  /** In order. */
  messages?: Told[];
  /** How many messages of this series were dropped, because too many were waiting for the HUD. */
  missed?: number;
  /** Without one for your stream, the server has heard only what it has kept. */
  receipt?: Receipt | null;
}

export interface Projectile {
  speed_mps: number;
  radius_m: number;
  look: Sprite;
}

export interface PropKind {
  /** The name that players see; by default, its key. */
  title: string | null;
  /** The side of a square, or `[width, height]`. */
  size_m: number | number[];
  /** Whose way it bars. Only `all` stops shots, projectiles and blasts too. */
  blocks: "all" | "players" | "monsters" | "none";
  /** With 0 it cannot be hurt. A broken one stays, but blocks nothing and is not hunted until it is healed. */
  health: number;
  /** A script can always hurt it. */
  hurt_by: "monsters" | "players" | "all";
  /** Whether it is on the roll call, so that monsters choose it as they would a player. */
  hunted: boolean;
  /** The prompt. Without one it cannot be used. */
  use: string | null;
  look: PropLook;
  /** A sound file, played when one opens, shuts or breaks, and to whoever uses it. */
  sound: string | null;
  /** Anything, for your own script and client. Each prop has a `data` of its own besides. */
  data: Record<string, unknown>;
}

export interface PropLook {
  /** A picture, or Aseprite's JSON export, relative to this file; empty for none. */
  image: string | null;
  /** `[width, height]` in pixels, which cuts the picture into a grid. Frames count from 0, row by row. */
  frame: number[] | null;
  /** The frames of each, as in `{ walk = [0, 1, 2, 3] }`. Without any, and without tags, all frames are `idle`. */
  animations: Record<string, number[]>;
  /** For an Aseprite tag that has another name than its animation, as in `{ strike = "Attack" }`. */
  tags: Record<string, string>;
  /** Frames a second; by default 8, or Aseprite's own durations. */
  fps: number | null;
  /** How wide a frame is drawn; by default, to suit the thing's size. */
  width_m: number | null;
  /** The point of a frame that lies on the thing's centre, as shares of its width and height. */
  anchor: number[];
  /** How it faces its way. By default, monsters and players `mirror`, projectiles `rotate`, and the rest `never`. */
  turns: "mirror" | "rotate" | "never" | null;
  /** The way that it is drawn facing. */
  faces: "right" | "left" | "up" | "down";
  /** Whether it is blended when it is enlarged. Pixel art is not. */
  smooth: boolean;
  /** The frames of `image`, which by then names the picture itself. */
  sheet: Sheet | null;
  /** The drawing in the browser HUD. */
  shape: "crate" | "door" | "boards" | "barrel" | "machine" | "turret" | "rack" | "zone";
  /** Written as `#rrggbb`. */
  color: string;
  /** The one character in the terminal HUD. */
  glyph: string;
  /** Whether its lamps shine and its parts move. */
  lit: boolean;
  /** Whether browsers show its prompt from afar, as a price tag. Phones show only what follows its last colon. */
  sign: boolean;
  /** Whether browsers point the way to it, as they do to a hunted prop. */
  landmark: boolean;
}

export interface PropNews {
  /** The revision that it follows. */
  since: number;
  /** The one that it leads to. Send this as `props_seen`. */
  revision: number;
  /** Each takes the place of what its slot held. */
  changed: PropState[];
  /** The slots that now hold nothing. */
  emptied: number[];
}

export interface PropState {
  /** Its place in the table of props. The map's have the first, in their order. A freed slot is used again. */
  slot: number;
  /** The map's have their slot plus 1. No other is used twice. */
  id: number;
  /** A key of the game's `props`. */
  kind: string;
  /** As on the map. */
  name: string | null;
  /** Its centre. */
  x: number;
  /** Its centre. */
  y: number;
  /** Its width. */
  w: number;
  /** Its height. */
  h: number;
  /** It is broken when this is 0 and `max_hp` is not. */
  hp: number;
  /** 0 if it cannot be hurt. */
  max_hp: number;
  /** Whose way it bars while it is `solid`. */
  blocks: "all" | "players" | "monsters" | "none";
  /** False once it is opened or broken. */
  solid: boolean;
  /** Its prompt, if it can be used. Show it as text. */
  use: string | null;
}

export interface Ramp {
  health_per_min: number;
  speed_per_min: number;
}

export interface Receipt {
  /** As in `send`. */
  stream: number;
  /** The number of the last that it has read. A crash can lower it. */
  heard: number;
  /** The number of the last that no crash can undo. */
  kept: number;
}

export interface Rect {
  x: number;
  y: number;
  w: number;
  h: number;
}

export interface Refusal {
  /** Each refusal has its own. Stop repeating `enter` at one that you had not seen when you began. */
  id: number;
  /** Show it as text. */
  text: string;
}

export interface RoomList {
  games: Offer[];
  rooms: ListedRoom[];
}

export interface Rules {
  /** How often an active player's HUD calls for monsters. */
  call_interval_s: number;
  /** The share by which HUDs vary the call interval. */
  call_jitter: number;
  /** A player is granted at most one call in this share of the call interval. */
  call_window: number;
  /** How often the list of active players is broadcast. */
  roll_call_s: number;
  /** A run ends after this long without any message from its HUD. */
  silence_s: number;
  /** An order that is not rezzed in this time frees its slot. */
  order_timeout_s: number;
  /** No monster is rezzed this close to an avatar, unless players leave no other place. */
  rez_clearance_m: number;
  /** How far monsters scan for avatars. */
  sense_range_m: number;
  /** While the cap is full, monsters without a target that they can reach for this long are removed. */
  idle_removal_s: number;
  /** Monsters choose a step this often, and glide along it; 0 is every tick. Not inherited from a built-in game. */
  step_s: number;
  /** How often a sleeping monster thinks. */
  nap_s: number;
  /** How long damage keeps a monster awake. */
  wake_s: number;
  /** How long a hurt monster keeps the warden that it found. */
  guard_hold_s: number;
  /** Whether hunters push apart where they overlap. */
  separate_crowds: boolean;
  /** How far a HUD sees. */
  view_radius_m: number;
  /** HUDs get a view on every n-th tick. */
  view_every_ticks: number;
  /** How long a player takes no damage after entering. */
  protection_s: number;
  /** Whoever leaves a game that goes on, or drops out, comes back as they left for this long. */
  return_s: number;
  /** Whether they come back with their points too. The later run then takes the earlier one's place in the scores. */
  keep_points: boolean;
  /** After a run, an empty arena is cleared this much later, or when someone enters; 0 for never. */
  reset_s: number;
  /** Monsters vanish this long after they are rezzed; 0 for never. */
  monster_lifetime_s: number;
  /** Whether runs count for the high scores. */
  ranked: boolean;
  /** In a private room, the first runs begin when all who are there have asked to enter. */
  start_together: boolean;
  /** The seats in a room, in a run or not; by default 16, and 2,000 in the main room. */
  max_players: number | null;
  /** What orders the high scores, and what the page counts during a run. Only a script awards points. */
  rank_by: "survival" | "points";
  /** A run is ranked only if its HUD made this share of the calls due. */
  ranked_call_share: number;
}

export type RunState = "waiting" | "active" | "dead";

export interface Score {
  /** As `me.id`. */
  id: number;
  /** Show it as text. */
  name: string;
  /** As in `team`. */
  verified: boolean;
  /** In their last run. */
  kills: number;
  /** What the script awarded. */
  points: number;
}

export interface Send {
  t: "send";
  /** A random number that names this HUD's messages. Choose a new one whenever their numbers start again from 1. */
  stream: number;
  /** The number of the first of `messages`. */
  first: number;
  /** In order, as many as fit a payload. */
  messages: Sent[];
  /** The highest `kept` of any receipt so far. */
  kept?: number;
  /** With `revision`, it stands for a `got`, and saves that message. */
  series?: number | null;
  /** As in `got`. */
  revision?: number;
}

export interface Sent {
  /** The game's own name for it, of 1 to 40 characters. */
  type: string;
  /** Any plain data. */
  data: unknown;
}

export interface Sheet {
  /** Of a whole frame, in pixels. */
  width: number;
  height: number;
  /** `idle` is always there. */
  animations: Record<string, Cut[]>;
}

export interface ShutOut {
  t: "shut_out";
  /** `kicked`, `flooding`, `room_closed`, `full` after a silence, `replaced` by a newer join, or `unknown`. */
  reason: string;
}

export interface Slow {
  share: number;
  seconds: number;
}

export interface Slowed {
  t: "slowed";
  /** Game seconds for each real second, lately. Views come that much less often. */
  pace: number;
}

export interface Spot {
  x: number;
  y: number;
}

export interface Sprite {
  /** A picture, or Aseprite's JSON export, relative to this file; empty for none. */
  image: string | null;
  /** `[width, height]` in pixels, which cuts the picture into a grid. Frames count from 0, row by row. */
  frame: number[] | null;
  /** The frames of each, as in `{ walk = [0, 1, 2, 3] }`. Without any, and without tags, all frames are `idle`. */
  animations: Record<string, number[]>;
  /** For an Aseprite tag that has another name than its animation, as in `{ strike = "Attack" }`. */
  tags: Record<string, string>;
  /** Frames a second; by default 8, or Aseprite's own durations. */
  fps: number | null;
  /** How wide a frame is drawn; by default, to suit the thing's size. */
  width_m: number | null;
  /** The point of a frame that lies on the thing's centre, as shares of its width and height. */
  anchor: number[];
  /** How it faces its way. By default, monsters and players `mirror`, projectiles `rotate`, and the rest `never`. */
  turns: "mirror" | "rotate" | "never" | null;
  /** The way that it is drawn facing. */
  faces: "right" | "left" | "up" | "down";
  /** Whether it is blended when it is enlarged. Pixel art is not. */
  smooth: boolean;
  /** The frames of `image`, which by then names the picture itself. */
  sheet: Sheet | null;
}

export interface Summary {
  /** Its length in game time, less any time offline. */
  survived_s: number;
  /** Monsters slain. */
  kills: number;
  /** A kind's title, or `a blast`, `a trap`, `leaving`, `silence`, `the operator`, `a restart`, `the game`. */
  cause: string;
  /** Whether it counts for the high scores. A run of under a second does not, and is not stored. */
  ranked: boolean;
  /** Its all-time place, once it is safely stored. */
  rank: number | null;
  /** Its place among today's runs. */
  rank_today: number | null;
  /** What the game's script awarded. */
  points: number;
  /** How the game went, if its script ended it. */
  won: boolean | null;
  /** The path of the page that shows the run again. */
  replay: string | null;
  /** False while the server has no room to store it, so that a crash would lose it. Too short a run leaves it true. */
  kept: boolean;
  /** Once the script has ended the game that the run was part of. */
  outcome: Outcome | null;
}

export interface TileFrame {
  /** Which of the drawing's `images`, from 0. */
  image: number;
  x: number;
  y: number;
  w: number;
  h: number;
  /** A colour of the picture, as `#rrggbb`, that counts as transparent. */
  clear: string | null;
  /** How long it is shown, if its stamp has other frames. */
  seconds: number;
}

export interface TileGrid {
  columns: number;
  rows: number;
  cell_w: number;
  cell_h: number;
  /** Base64 of zlib of 16-bit little-endian numbers, row by row: 0 for an empty cell, or else 1 + a stamp's index. */
  cells: string;
  /** Whether each row is drawn from the right, which matters where tiles overlap. */
  leftward: boolean;
  /** Whether the last row is drawn first. */
  upward: boolean;
}

export interface TileStamp {
  frames: TileFrame[];
  /** The six numbers of a canvas's `transform`. They take a frame, as a square of side 1, to where it is drawn. */
  matrix: number[];
}

export interface Told {
  /** Act on it if this is above the revision that you held. */
  id: number;
  /** The game's own name for it. */
  type: string;
  /** Any plain data. Other players may have written it, so show it as text. */
  data?: unknown;
  /** If given, this is no message: it says why one of this type from the HUD was refused. */
  refusal?: string | null;
}

export interface Trap {
  x: number;
  y: number;
  w: number;
  h: number;
  damage: number;
  /** The trap hurts everything on it this often. */
  every_s: number;
}

export interface View {
  t: "view";
  /** Changes when the server restarts or changes game. Fetch the game again and forget all ids. */
  epoch: number;
  /** Rises within an epoch. */
  tick: number;
  /** Game time. */
  time_s: number;
  /** When the tick was due, in Unix seconds on the server's clock. */
  due_at: number;
  /** The time to the next roll call. */
  roll_call_in_s: number;
  /** Monsters in the arena, ordered ones included. */
  population: number;
  /** Whether the operator has stopped game time. */
  paused: boolean;
  me: Me;
  /** Packed rows. */
  monsters: Monster[];
  /** Packed rows, the player's own among them. */
  avatars: Avatar[];
  /** Packed rows. */
  pickups: Lying[];
  /** Packed rows. Each is repeated for a quarter of a second: act on ids above the highest seen. */
  events: GameEvent[];
  /** About once a second: up to 48 players, people before bots, and those in a run first. */
  team?: Mate[] | null;
  /** Outside a run: how the last one went. */
  summary?: Summary | null;
  /** Packed rows, while there are any. */
  projectiles: Flying[];
  /** Without it, the player has the game's `gun` and `player.health`. */
  kit?: Kit | null;
  /** While a script shows something. */
  board?: Board | null;
  /** While some are ready and wait for the others. */
  muster?: Muster | null;
  /** The `id` that the last `watch` named. */
  watching?: number | null;
  /** Until an input's `props_seen` shows that the HUD has it. */
  prop_news?: PropNews | null;
  /** The seconds left for each action that is not ready. */
  cooldowns?: Record<string, number> | null;
  /** When there is news in it; and once a second, or every ten until the game first uses it. */
  post?: Post | null;
  /** For a few seconds after an `enter` that was refused. */
  refusal?: Refusal | null;
}

export interface Wall {
  x: number;
  y: number;
  w: number;
  h: number;
  look: "wall" | "pillar" | "car";
}

export interface Watch {
  t: "watch";
  /** That player's `id`, or null for the office or the place of death. */
  player?: number | null;
}

export interface Words {
  /** The heading of its pages; by default, its name. */
  title: string | null;
  /** A line under the title. */
  intro: string | null;
  /** The heading before a first run. */
  goal: string;
  /** The button that starts one. */
  enter: string;
  /** The room where players wait. */
  office: string;
  /** Lines for the page's Help, on the game's own rules. */
  help: string[];
}

export type FromHud = Enter | Leave | Call | Input | Watch | Choose | Send | Got | Bye;
