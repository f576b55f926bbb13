/** What a game has in it, for the first card and the help sheet. */
import { byId, make, type Pen, penOf, setText } from "../dom";
import type { Game } from "../lib";
import { actionsOf, hasProps, PickupType, USE_KEY } from "../lib";
import { ROOM } from "../place";
import { drawPickup } from "./items";
import { keyCap } from "./keys";
import { describeOptions } from "./options";
import { drawMonster } from "./silhouettes";
import { describePickup, noteOn, titleOf } from "./words";

export function describeGame(game: Game): void {
  const { words, rules } = game;
  document.title = words.title ?? game.name;
  setText("title", document.title);
  setText("intro", words.intro ?? "");
  const options = describeOptions(game.options, game.room_options);
  setText("front-options", ROOM ? options : "");
  setText("lobby-options", options);
  setText(
    "help-roll-call",
    `New monsters wait in purple rings, and every ${rules.roll_call_s} s they all wake. Shoot them first.`,
  );
  byId("help-game").replaceChildren(...words.help.map((line) => make("li", line)));
  byId("help-traps").hidden = !game.map.traps.length;
  for (const id of ["bestiary", "help-bestiary"]) byId(id).replaceChildren(...bestiary(game));
  describeControls(game);
}

function describeControls(game: Game): void {
  const actions = actionsOf(game).map(([name, action]) => ({ key: action.key, title: titleOf(name, action) }));
  const controls = hasProps(game) ? [{ key: USE_KEY, title: "use" }, ...actions] : actions;
  for (const id of ["briefing-controls", "help-controls"]) {
    byId(id).hidden = !controls.length;
    byId(id).replaceChildren(...controls.map(({ key, title }) => make("span", make("kbd", keyCap(key)), title)));
  }
  for (const words of document.querySelectorAll<HTMLElement>("[data-key]"))
    words.hidden = actions.some(({ key }) => key === words.dataset.key);
  setText("use-key", keyCap(USE_KEY));
  byId("help-use").hidden = !hasProps(game);
  byId("help-actions").hidden = !actions.length;
  setText("help-action-titles", actions.map(({ title }) => title).join(", "));
}

function bestiary(game: Game): HTMLElement[] {
  const kinds = Object.entries(game.kinds).filter(([, kind]) => kind.weight || kind.note);
  const drops = Object.entries(game.pickups).filter(([, pickup], type) => pickup.every_s || type > PickupType.charm);
  return [
    ...kinds.map(([name, kind]) =>
      entry(titleOf(name, kind), noteOn(kind, game), (pen) => drawMonster(pen, kind.look, 0, true)),
    ),
    ...drops.map(([name, pickup]) => entry(...describePickup(name, pickup), (pen) => drawPickup(pen, pickup.look))),
  ];
}

function entry(name: string, note: string, draw: (pen: Pen) => void): HTMLElement {
  const pen = penOf(Object.assign(make("canvas"), { width: 96, height: 96 }));
  pen.setTransform(24, 0, 0, 24, 48, 48);
  pen.lineCap = pen.lineJoin = "round";
  draw(pen);
  return make("li", pen.canvas, make("span", make("b", name), note));
}
