/** What a game has in it, for the first card and the help sheet. */
import { byId, make, type Pen, penOf, setText } from "../dom";
import type { Game } from "../lib/game";
import { drawMonster, drawPickup, PICKUPS } from "./sprites";
import { noteOn } from "./words";

export function describeGame(game: Game): void {
  const { words, rules } = game;
  document.title = words.title ?? game.name;
  setText("title", document.title);
  setText("intro", words.intro ?? "");
  setText(
    "help-roll-call",
    `A new monster stands in a purple ring until the next roll call, every ${rules.roll_call_s} s. Shoot it first.`,
  );
  byId("help-traps").hidden = !game.map.traps.length;
  for (const id of ["bestiary", "help-bestiary"]) byId(id).replaceChildren(...bestiary(game));
}

function bestiary(game: Game): HTMLElement[] {
  const kinds = Object.entries(game.kinds).filter(([, kind]) => kind.weight || kind.note);
  const drops = [game.pickups.medkit, game.pickups.stun, game.pickups.charm];
  return [
    ...kinds.map(([name, kind]) =>
      entry(kind.title ?? name.replace(/_/g, " "), noteOn(kind, game), (pen) => drawMonster(pen, kind.look, 0, true)),
    ),
    ...PICKUPS.flatMap(({ name, note }, type) =>
      drops[type]?.every_s ? [entry(name, note, (pen) => drawPickup(pen, type))] : [],
    ),
  ];
}

function entry(name: string, note: string, draw: (pen: Pen) => void): HTMLElement {
  const pen = penOf(Object.assign(make("canvas"), { width: 96, height: 96 }));
  pen.setTransform(24, 0, 0, 24, 48, 48);
  pen.lineCap = pen.lineJoin = "round";
  draw(pen);
  return make("li", pen.canvas, make("span", make("b", name), note));
}
