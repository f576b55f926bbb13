/** What a game has in it, for the first card and the help sheet. */
import { byId, make, setText } from "../dom";
import type { Game } from "../lib";
import { actionsOf, hasProps, USE_KEY } from "../lib";
import { ROOM } from "../place";
import { hasArt } from "./gallery";
import { keyCap } from "./keys";
import { describeOptions } from "./options";
import { titleOf } from "./words";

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
  document.body.classList.toggle("dressed", hasArt(game));
  byId("help-traps").hidden = !game.map.traps.length;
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
