/** The gauges over the scene: health, rounds, the clock, the team and the minimap. */
import { byId, clock, counted, make, penOf, setText } from "../dom";
import type { Client, Mate, PropState, View } from "../lib";
import { fullHealth, type Game, gunOf } from "../lib";
import { tagIn } from "./conventions";
import { mateColor } from "./figures";
import type { Mark } from "./marks";
import { drawMinimap } from "./minimap";
import { taggedName } from "./tags";
import { nameIn } from "./words";

const MOST_PIPS = 12;
const MOST_MATES = 8;
const LOW_HEALTH_SHARE = 0.3;
const SHORTEST_GAUGE = 0.4;

export class Panels {
  private minimap = penOf(byId<HTMLCanvasElement>("minimap"));
  private listed: { team: Mate[]; shown: Client["shown"] } | null = null;

  update({ game, view, team, shown }: Client, flashOf: (prop: PropState) => number, marks: Mark[]): void {
    if (!view) return;
    const active = view.me.state === "active";
    if (this.listed?.team !== team || this.listed.shown !== shown) listTeam(team, view.me.id, game, shown);
    this.listed = { team, shown };
    byId("hud").classList.toggle("idle", !active);
    sizeGauge(active ? gaugeLength(fullHealth(game, view) / game.player.health) : 1);
    if (active) showGauges(game, view);
    drawMinimap(this.minimap, game, view, team, flashOf, marks);
  }
}

function showGauges(game: Game, view: View): void {
  const { me, kit, roll_call_in_s } = view;
  const gun = gunOf(game, view);
  const weapon = gun.title ?? (kit && kit.weapon in game.weapons ? kit.weapon.replace(/_/g, " ") : "");
  const bar = byId("health-bar");
  const share = me.hp / fullHealth(game, view);
  bar.style.transform = `scaleX(${share})`;
  bar.classList.toggle("low", share <= LOW_HEALTH_SHARE);
  setText("health", String(Math.ceil(me.hp)));
  showRounds(me.ammo, gun.rounds);
  setText("ammo", `${weapon} ${me.reload_s ? "reloading" : `${me.ammo} / ${gun.rounds}`}`.trim());
  setText("clock", clock(me.run_s));
  setText("kills", game.rules.rank_by === "points" ? counted(kit?.points ?? 0, "point") : counted(me.kills, "kill"));
  setText("roll-call", `new monsters wake in ${Math.ceil(roll_call_in_s)}\u00a0s`);
}

/** Each gain in full health lengthens the gauge, by less and less, so that it stays under twice its usual length. */
export function gaugeLength(healthFactor: number): number {
  return healthFactor > 1 ? 2 - 1 / healthFactor : Math.max(healthFactor, SHORTEST_GAUGE);
}

function sizeGauge(length: number): void {
  byId("hud").style.setProperty("--gauge-length", String(length));
  byId("hud").classList.toggle("long-gauge", length > 1);
}

function showRounds(ammo: number, rounds: number): void {
  const row = byId("rounds");
  const count = Math.min(MOST_PIPS, rounds);
  if (row.children.length !== count) row.replaceChildren(...Array.from({ length: count }, () => make("i")));
  for (const [index, pip] of [...row.children].entries()) pip.classList.toggle("live", index < (ammo / rounds) * count);
}

function listTeam(team: Mate[], myId: number, game: Game, shown: Client["shown"]): void {
  const mates = team.filter((mate) => mate.id !== myId);
  mates.sort((a, b) => Number(b.state === "active") - Number(a.state === "active"));
  const rows = mates.slice(0, MOST_MATES).map((mate) => {
    const health = mate.hp ? String(Math.ceil(mate.hp)) : "down";
    const state = { active: health, waiting: game.words.office, dead: "out" }[mate.state];
    const row = make("li", taggedName(nameIn(team, mate.id), tagIn(shown, mate.id)), make("span", state));
    row.style.color = mateColor(mate.id);
    row.classList.toggle("out", mate.state !== "active");
    return row;
  });
  byId("team").replaceChildren(...rows);
}
