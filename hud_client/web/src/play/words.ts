/** The page's sentences. */
import type { Game, Kind, Mate, Muster, Pickup, Summary } from "../lib";
import { shownName } from "../names";
import type { Result } from "./machine";

const SHORTEST_RUN_S = 1;
const SHUT_OUT: Record<string, string> = {
  kicked: "The operator has removed you from the game.",
  room_closed: "This room has closed.",
  full: "The room filled up while you were away.",
  replaced: "You have signed in somewhere else, and your player has moved there.",
  flooding: "This page sent too fast, so the server has shut it out for a minute.",
};

export function whyShutOut(reason: string): string {
  return SHUT_OUT[reason] ?? "The server no longer knows this player; the operator may have removed you.";
}

export function titleOf(name: string, { title }: { title: string | null }): string {
  return title ?? name.replace(/_/g, " ");
}

export function describePickup(name: string, pickup: Pickup): [title: string, note: string] {
  const notes = {
    heal: "heals",
    stun: "freezes all near",
    charm: "your next kill fights for you",
    weapon: "a weapon",
    none: "",
  };
  return [titleOf(name, pickup), pickup.note ?? notes[pickup.effect]];
}

export function ending({ cause, won }: Summary, game: Game): string {
  if (typeof won === "boolean") return won ? "You won" : "The horde won";
  const endings: Record<string, string> = {
    leaving: `You slipped back to the ${game.words.office}`,
    silence: "Your run ended while you were offline",
    "the operator": "The operator ended your run",
    "a restart": "The server restarted, which ended your run",
  };
  if (Object.hasOwn(endings, cause)) return endings[cause] ?? cause;
  // A title with a capital or an article of its own is a name.
  if (/^(\P{Ll}|an? |the )/u.test(cause)) return `Killed by ${cause}`;
  return `Killed by ${/^[aeiou]/.test(cause) ? "an" : "a"} ${cause}`;
}

interface Lobby {
  last: Summary | null;
  muster: Muster | null;
  entering: boolean;
  /** Whether friends are in a run. */
  goesOn: boolean;
}

export function enterLabel(game: Game, { last, muster, entering, goesOn }: Lobby): string {
  const steppedOut = last && !last.outcome && ["leaving", "silence"].includes(last.cause);
  if (steppedOut && goesOn) return "Back to the fight";
  const label = last ? "Go again" : game.words.enter;
  if (!muster) return label;
  const wait = `${Math.ceil(muster.starts_in_s)}\u00a0s`;
  return entering ? `Waiting for friends: ${wait}` : `${label}: friends start in ${wait}`;
}

export function standing({ summary, told }: Result, game: Game): [place: string, note: string] {
  if (!told) return ["–", "see High scores"];
  if (summary.rank) return [`#${summary.rank}`, `of all runs, #${summary.rank_today} today`];
  if (summary.kept === false) return ["–", "not saved: the server has no room for it"];
  if (summary.ranked) return ["…", "saving"];
  if (summary.survived_s < SHORTEST_RUN_S) return ["–", "unranked: it lasted under a second"];
  return ["–", game.rules.ranked ? "unranked: this page was asleep for too much of it" : "this game is unranked"];
}

/** Namesakes are numbered in the order of their ids, in front where a long name is not cut off. */
export function nameIn(team: Mate[], id: number): string {
  const mate = team.find((one) => one.id === id);
  if (!mate) return "someone";
  const namesakes = team.filter((one) => one.name === mate.name && one.verified === mate.verified);
  const place = namesakes.filter((one) => one.id <= id).length;
  return (namesakes.length > 1 ? `#${place} ` : "") + shownName(mate, team);
}

export function noteOn(kind: Kind, game: Game): string {
  if (kind.note) return kind.note;
  if (kind.guard) return "shares its allies' hits";
  if (kind.blast) return "bursts when killed";
  if (kind.projectile) return "strikes from afar";
  if (kind.slow) return "slows you";
  if (kind.crosses_walls) return "crosses walls";
  if (kind.heal_share) return "heals by biting";
  if (kind.speed_mps > game.player.speed_mps) return "outruns you";
  return kind.targeting === "lock" ? "never lets go" : "hunts the nearest";
}
