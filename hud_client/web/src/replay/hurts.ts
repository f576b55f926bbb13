/** Says who hurt whom. */
import { EventType, type Game, kindOf } from "../lib";
import type { Recorded } from "./tape";

function figure(amount: number): string {
  return String(Math.round(amount * 100) / 100);
}

export function hurtLine(event: Recorded, game: Game, nameOf: (player: number) => string): string | null {
  const kind = kindOf(game, event.kind)?.title ?? game.kind_names[event.kind]?.replace(/_/g, " ");
  const monster = kind && (event.monster ? `${kind} #${event.monster}` : kind);
  const player = event.player ? nameOf(event.player) : "The arena";
  switch (event.type) {
    case EventType.hit:
      return `${player} hit ${monster} for ${figure(event.amount)}`;
    case EventType.guard:
      return `${player} hit ${monster} for ${figure(event.amount)}; warden #${event.warden} took ${figure(event.amount2)}`;
    case EventType.strike:
      return `${monster ?? "The arena"} hurt ${player} for ${figure(event.amount)}`;
    case EventType.down:
      return `${player} went down`;
    case EventType.death:
      return `${player} died`;
    default:
      return null;
  }
}
