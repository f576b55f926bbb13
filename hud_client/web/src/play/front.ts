/** Which ways in the page offers. That depends on the host, and on whether the player has a ticket or a login. */
import { byId, capitalised, setText } from "../dom";
import type { Game } from "../lib";
import { linkedTicket, ROOM, savedLogin } from "../place";

const SIGN_IN = "To play here, sign in on the game’s own site.";

export function showWaysIn(game: Game, hasRooms: boolean): void {
  const mayOpen = !game.needs_ticket || linkedTicket() !== null;
  const mayJoin = mayOpen || savedLogin() !== null;
  const offersRooms = hasRooms && mayOpen && !ROOM;
  setText("signed", !game.needs_ticket ? "" : mayJoin ? "You are signed in." : SIGN_IN);
  byId("signed").classList.toggle("out", !mayJoin);
  byId("join-fields").hidden = game.needs_ticket;
  byId("join-button").hidden = !mayJoin;
  byId("join-where").hidden = !offersRooms;
  setText("join-game", `: ${capitalised(game.words.title || game.name)}`);
  byId("front-matches").hidden = !offersRooms;
  for (const id of ["front-rooms", "help-rooms"]) byId(id).hidden = !offersRooms;
  byId("help-matches").hidden = !hasRooms || !mayJoin;
  byId("match").hidden = !mayOpen;
  setText("help-matches", mayOpen ? "Quick play" : "Open rooms");
  byId("room-join-code").hidden = !game.needs_code || linkedTicket() !== null;
}
