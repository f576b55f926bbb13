/** The page's own elements over the scene: gauges, the team, and the card between runs. */
import { byId, clock, make, type Pen, penOf, setText } from "../dom";
import type { Client } from "../lib/client";
import type { Game, Kind } from "../lib/game";
import type { Mate, Summary, View } from "../lib/generated";
import { mateColor } from "./figures";
import { drawMinimap } from "./minimap";
import { drawMonster, drawPickup, PICKUPS } from "./sprites";

const MOST_PIPS = 12;
const MOST_MATES = 8;
const ENDINGS: Record<string, string> = {
  leaving: "You slipped back to the office",
  silence: "Your connection was gone too long",
  "the operator": "The operator ended your run",
  "a restart": "The server restarted",
};

export class Panels {
  private minimap = penOf(byId<HTMLCanvasElement>("minimap"));
  private listed: { team?: Mate[]; game?: Game } = {};

  update(client: Client, notice: string, muted: boolean): void {
    const { session } = client;
    const { view, game, team } = session;
    byId("connection").hidden = client.live && !view?.paused;
    setText("connection", !view ? "Connecting…" : client.live ? "Paused by the operator" : "Reconnecting…");
    byId("hud").hidden = !view;
    byId("lobby").hidden = !view || session.active;
    if (!view) return;
    if (this.listed.game !== game) listKinds(game);
    if (this.listed.team !== team) listTeam(team, view.me.id);
    this.listed = { team, game };
    byId("hud").classList.toggle("idle", !session.active);
    setText("ping", `${Math.round(client.prediction.pingS * 1000)} ms`);
    setText("mute", muted ? "Unmute" : "Mute");
    setText("toast", notice);
    drawMinimap(this.minimap, game, view, team);
    if (session.active) showGauges(game, view);
    else showLobby(view.summary, client.friendsInPlay, session.watching);
  }
}

function showGauges(game: Game, { me, roll_call_in_s }: View): void {
  const [bar, share] = [byId("health-bar"), me.hp / game.player.health];
  bar.style.width = `${share * 100}%`;
  bar.classList.toggle("low", share <= 0.3);
  setText("health", String(Math.ceil(me.hp)));
  const pips = [...byId("rounds").children];
  for (const [i, pip] of pips.entries()) pip.classList.toggle("live", i < (me.ammo / game.gun.rounds) * pips.length);
  setText("ammo", me.reload_s ? "reloading" : `${me.ammo} / ${game.gun.rounds}`);
  setText("clock", clock(me.run_s));
  setText("kills", `${me.kills} ${me.kills === 1 ? "kill" : "kills"}`);
  setText("roll-call", `roll call in ${Math.ceil(roll_call_in_s)}`);
}

function showLobby(summary: Summary | null | undefined, friends: Mate[], watching: number | null): void {
  const watched = friends.find((mate) => mate.id === watching);
  byId("lobby").classList.toggle("watching", watched !== undefined);
  [byId("summary").hidden, byId("briefing").hidden] = [!summary, !!summary];
  byId("watch").hidden = !friends.length;
  setText("watch", watched ? "Next" : "Watch your friends");
  setText("enter", summary ? "Go again" : "Enter the garage");
  setText(
    "lobby-title",
    watched ? `Watching ${watched.name}` : summary ? ending(summary.cause) : "Last as long as you can",
  );
  if (!summary) return;
  setText("summary-time", clock(summary.survived_s));
  setText("summary-kills", String(summary.kills));
  setText("summary-rank", summary.rank ? `#${summary.rank}` : summary.ranked ? "…" : "–");
  setText(
    "summary-rank-note",
    summary.rank ? `all time, #${summary.rank_today} today` : summary.ranked ? "saving" : "unranked: too few calls",
  );
}

function ending(cause: string): string {
  const article = cause.startsWith("a ") ? "" : /^[aeiou]/i.test(cause) ? "an " : "a ";
  return ENDINGS[cause] ?? `Killed by ${article}${cause}`;
}

function listTeam(team: Mate[], myId: number): void {
  const rows = team
    .filter((mate) => mate.id !== myId)
    .slice(0, MOST_MATES)
    .map((mate) => {
      const state = { active: String(Math.ceil(mate.hp)), waiting: "office", dead: "down" }[mate.state];
      const row = make("li", make("bdi", mate.name), make("span", state));
      row.style.color = mateColor(mate.id);
      row.classList.toggle("out", mate.state !== "active");
      return row;
    });
  byId("team").replaceChildren(...rows);
}

function listKinds(game: Game): void {
  const entry = (name: string, note: string, draw: (pen: Pen) => void) => {
    const pen = penOf(Object.assign(make("canvas"), { width: 96, height: 96 }));
    pen.setTransform(24, 0, 0, 24, 48, 48);
    [pen.lineCap, pen.lineJoin] = ["round", "round"];
    draw(pen);
    return make("li", pen.canvas, make("span", make("b", name), note));
  };
  const kinds = Object.entries(game.kinds).filter(([, kind]) => kind.weight);
  byId("bestiary").replaceChildren(
    ...kinds.map(([name, kind]) =>
      entry(kind.title ?? name.replace(/_/g, " "), trait(game, kind), (pen) => drawMonster(pen, kind.look, 0, true)),
    ),
    ...PICKUPS.map(({ name, note }, type) => entry(name, note, (pen) => drawPickup(pen, type))),
  );
  byId("rounds").replaceChildren(...Array.from({ length: Math.min(MOST_PIPS, game.gun.rounds) }, () => make("i")));
}

function trait(game: Game, kind: Kind): string {
  if (kind.guard) return "shares its allies' hits";
  if (kind.blast) return "bursts when killed";
  if (kind.slow) return "slows you";
  if (kind.crosses_walls) return "crosses walls";
  if (kind.heal_share) return "heals by biting";
  if (kind.speed_mps > game.player.speed_mps) return "outruns you";
  return kind.targeting === "lock" ? "never lets go" : "hunts the nearest";
}
