/** One player: ties the connection to the session, the prediction and the timeline, and follows a restart. */
import { Refusal, request } from "./api.js";
import { mistake } from "./checks.js";
import { Connection, type ToHud } from "./connection.js";
import type { Game, Point } from "./game.js";
import { AvatarFlag, type Mate, type PropState, type Ticket, type View } from "./generated.js";
import { changed, IDLE, type Intent } from "./intent.js";
import { Audience, type Listeners } from "./listeners.js";
import { Mailbox } from "./mailbox.js";
import { Prediction } from "./prediction.js";
import { obstaclesOf, usableFrom } from "./props.js";
import { Session } from "./session.js";
import { type Moment, Timeline } from "./timeline.js";
import { isReady, Wishes } from "./wishes.js";

const POLL_MS = 25;
const REFETCH_MS = 300;
const SLOWED_BELIEVED_S = 1.5;
// A join may queue behind others for ten seconds.
const JOIN_TIMEOUT_S = 12;

export const now = () => performance.now() / 1000;

export interface Joining {
  /** Needed unless `ticket` or `resume` brings it. */
  name?: string;
  /** The code of a private room, or null for the main one. Left out, it is the room of `resume`, if still open. */
  room?: string | null;
  /** A single-use ticket from the host's own back end. */
  ticket?: string | null;
  /** The host's join code. Left out, it is the one in `room`, if that is a link. */
  code?: string;
  /** The ticket of an earlier join, to be the same player again. */
  resume?: (Pick<Ticket, "player" | "password"> & Partial<Pick<Ticket, "name" | "room">>) | null;
}

export interface Frame extends Moment {
  view: View;
  /** Where the player is, predicted. */
  me: Point;
  /** The prop that `use` would use now. */
  usable: PropState | null;
}

export async function join(url: string, { resume, ...fields }: Joining): Promise<Ticket> {
  if (typeof (fields.room ?? "") !== "string") throw mistake("room", "a room's code or link, or null", fields.room);
  // A ticket from the back end makes a new player.
  const earlier = fields.ticket ? null : resume;
  const body = {
    ...fields,
    name: fields.name ?? earlier?.name,
    code: fields.code || codeIn(fields.room),
    player: earlier?.player,
    password: earlier?.password,
    encoding: "compact",
  };
  const joinRoom = (room?: string | null) =>
    request<Ticket>(url, "join", { body: { ...body, room }, timeoutS: JOIN_TIMEOUT_S });
  if (fields.room !== undefined || !earlier?.room) return joinRoom(fields.room);
  try {
    return await joinRoom(earlier.room);
  } catch (error) {
    if (error instanceof Refusal && error.status === 404) return joinRoom(null);
    throw error;
  }
}

function codeIn(link?: string | null): string | null {
  return new URLSearchParams(link?.split("#")[1]).get("code");
}

export function fetchGame(url: string, room: string | null): Promise<Game> {
  return request<Game>(url, room ? `game?room=${encodeURIComponent(room)}` : "game");
}

export async function connect(url: string, joining: Joining): Promise<Client> {
  const ticket = await join(url, joining);
  return new Client(url, ticket, await fetchGame(url, ticket.room));
}

export class Client {
  private session!: Session;
  private prediction!: Prediction;
  /** The props that the prediction knows of. News of props makes a new list. */
  private predictedProps: PropState[] | null = null;
  private timeline!: Timeline;
  private wishes = new Wishes();
  private mailbox = new Mailbox();
  private connection: Connection;
  private audience = new Audience();
  private intent = IDLE;
  private timer: ReturnType<typeof setInterval>;
  private slowed = { pace: 1, untilS: 0 };
  private fetching = false;
  private closed = false;

  constructor(
    readonly url: string,
    readonly ticket: Ticket,
    game: Game,
  ) {
    this.begin(game);
    this.connection = new Connection(url, ticket, (message) => this.receive(message));
    // A timer as well as each frame, since a hidden tab has no frames.
    this.timer = setInterval(() => this.poll(), POLL_MS);
  }

  get game(): Game {
    return this.session.game;
  }

  get view(): View | null {
    return this.session.view;
  }

  get team(): Mate[] {
    return this.session.team;
  }

  get active(): boolean {
    return this.session.active;
  }

  /** Whether the server shows the player as ready, in a room that waits for the others. */
  get ready(): boolean {
    return this.view !== null && isReady(this.view);
  }

  /** Whether the player wants a run that has not yet begun. */
  get entering(): boolean {
    return this.wishes.wish === "enter";
  }

  /** Why the script refused the last `enter`, if it did. */
  get refusal(): string | null {
    return this.wishes.refusal;
  }

  /** What the script shows to everyone. */
  get shown(): Record<string, unknown> {
    return this.mailbox.inbox.shown;
  }

  /** What the script shows to this player alone. */
  get shownToMe(): Record<string, unknown> {
    return this.mailbox.inbox.shownToMe;
  }

  /** Whether views are arriving. */
  get live(): boolean {
    return this.view !== null && this.connection.live;
  }

  /** Game seconds for each real second. It is below 1 while the room is over its share of the server. */
  get pace(): number {
    return now() < this.slowed.untilS ? this.slowed.pace : 1;
  }

  get pingS(): number {
    return this.prediction.pingS;
  }

  on<K extends keyof Listeners>(event: K, listener: Listeners[K]): void {
    this.audience.on(event, listener);
  }

  /** It waits until the script has heard the messages that were sent before it. */
  enter(): void {
    this.mailbox.noteEnter();
    this.wishes.want("enter");
  }

  /** Ends the run or, in a room that waits for everyone, stops being ready. */
  leave(): void {
    this.wishes.want("leave");
  }

  /** Answers the choice on the view's board, by an option's position. */
  choose(option: number): void {
    this.wishes.choose(option);
  }

  /** Outside a run, centres views on a player; null stops that. */
  watch(player: number | null): void {
    this.wishes.watch(player ?? null);
  }

  /** Holds these controls until the next call. What is left out stays as it was. */
  input(intent: Partial<Intent>): void {
    this.intent = changed(this.intent, intent);
    this.poll();
  }

  /** Reloads a part-empty gun. */
  reload(): void {
    this.input({ reloads: this.intent.reloads + 1 });
  }

  /** Uses the nearest prop in reach that has a prompt, which is a frame's `usable`. */
  use(): void {
    this.session.presses.use();
    this.poll();
  }

  /** Presses one of the game's `actions`. While `view.cooldowns` lists it, that does nothing. */
  act(action: string): void {
    this.session.presses.act(action);
    this.poll();
  }

  /** A message for the script, which gets each once and in order. `data` is copied, and must be plain. */
  send(type: string, data: unknown = null): void {
    if (this.closed) throw new Error("this client is closed");
    this.mailbox.outbox.add(type, data);
    this.poll();
  }

  /** What to draw now. Each event is in one frame only. */
  frame(nowS = now()): Frame | null {
    const { view } = this;
    if (!view) return null;
    const me = this.prediction.position(nowS);
    const able = this.active && !(view.me.flags & AvatarFlag.down);
    const usable = able ? usableFrom(this.game.map, view.props, this.prediction.expected) : null;
    return { ...this.timeline.at(nowS), view, me, usable };
  }

  /** Outside a run the player parts from the room, unless they are `returning`, as after a reload. */
  close({ returning = false } = {}): void {
    if (this.closed) return;
    const leaving = this.wishes.wish === "leave";
    for (const message of this.mailbox.due(Infinity)) this.connection.send(message);
    if (leaving) this.connection.send({ t: "leave" });
    if (!returning && (leaving || !this.active)) this.connection.send({ t: "bye" });
    this.closed = true;
    clearInterval(this.timer);
    this.connection.close(true);
  }

  private poll(): void {
    if (this.closed) return;
    const nowS = now();
    this.connection.check(nowS);
    if (!this.connection.up) return;
    for (const message of this.mailbox.due(nowS)) this.connection.send(message);
    for (const message of this.session.poll(this.intent, nowS, this.timeline.timeAt(nowS), this.mailbox.mayEnter)) {
      this.connection.send(message);
      if (message.t === "input") this.prediction.sent(message.seq, this.intent.way, nowS);
    }
  }

  private begin(game: Game): void {
    // Starting from the clock keeps a reloaded page from taking the old page's echoes for its own.
    this.session = new Session(game, Date.now(), this.wishes);
    this.prediction = new Prediction({ ...game.map, body_radius_m: game.body_radius_m, solids: [] });
    this.timeline = new Timeline(Math.max(0.1, (2 * game.rules.view_every_ticks) / game.tick_hz));
  }

  private receive(message: ToHud): void {
    switch (message.t) {
      case "answer":
        this.session.answered(message);
        break;
      case "dropped":
        console.warn(`rezhorde dropped a message as ${message.reason}: ${message.detail}`);
        break;
      case "slowed":
        this.slowed = { pace: message.pace, untilS: now() + SLOWED_BELIEVED_S };
        break;
      case "shut_out":
        // The server has seen to the parting.
        this.close({ returning: true });
        this.audience.emit("shutOut", message.reason);
        break;
      case "view":
        this.see(message);
    }
  }

  private see(view: View): void {
    const delivery = this.mailbox.see(view);
    const refusedBefore = this.refusal;
    this.session.hearOf(view.epoch);
    const isFresh = view.epoch === this.game.epoch && this.session.see(view);
    // A listener may enter again, which forgets the refusal.
    const { refusal } = this;
    if (view.epoch !== this.game.epoch) void this.followRestart();
    if (isFresh) this.show(view);
    if (delivery) this.audience.deliver(delivery);
    if (refusal !== null && refusedBefore === null) this.audience.emit("refusal", refusal);
  }

  private show(view: View): void {
    const nowS = now();
    const fresh = this.timeline.add(view, nowS);
    const speed_mps = this.active && !view.paused ? view.me.speed_mps : 0;
    const solids = view.props === this.predictedProps ? undefined : obstaclesOf(this.game.map, view.props);
    this.predictedProps = view.props;
    this.prediction.reconcile({ ...view.me, speed_mps, paused: view.paused, solids }, nowS);
    this.audience.emit("view", view);
    for (const event of fresh) this.audience.emit("event", event);
  }

  private async followRestart(): Promise<void> {
    if (this.fetching) return;
    this.fetching = true;
    const game = await fetchGame(this.url, this.ticket.room).catch(() => null);
    if (game && !this.closed && game.epoch !== this.game.epoch) {
      this.begin(game);
      this.audience.emit("restart");
    }
    setTimeout(() => {
      this.fetching = false;
    }, REFETCH_MS);
  }
}
