/** Shows the page's state: the cards, the question before leaving, and the state of the link. */
import { byId, clock, percent, setText } from "../dom";
import type { Client, Game, Mate } from "../lib";
import { focusTopCard } from "./focus";
import { armed, type Result, type State } from "./machine";
import { showOutcome } from "./outcome";
import { markOverflow } from "./overflow";
import { showWaiting } from "./rooms";
import { ending, enterLabel, nameIn, standing } from "./words";

/** The team list lags by up to a second, so it may still show this player as running. */
export function friendsInPlay({ team, view }: Client): Mate[] {
  return team.filter((mate) => mate.state === "active" && mate.id !== view?.me.id);
}

export function showState(state: State, client: Client | null, nowS: number): void {
  const link = linkWords(state, client);
  const slowed =
    !link && client && client.pace < 1 ? `Busy server: this game runs at ${percent(client.pace)} speed` : "";
  byId("connection").hidden = !(link || slowed);
  byId("connection").classList.toggle("slowed", !!slowed);
  setText("connection", link || slowed);
  byId("join").hidden = state.name !== "naming" && state.name !== "joining";
  setText("join-error", state.name === "naming" ? state.error : state.name === "joining" ? state.trouble : "");
  setText("join-label", state.name === "joining" ? "Joining…" : "Join");
  byId("hud").hidden = !client || state.name === "connecting";
  byId("leaving").hidden = !(state.name === "running" && state.leave.is === "asked");
  byId<HTMLButtonElement>("confirm-leave").disabled = !armed(state, nowS);
  byId("lobby").hidden = !("result" in state);
  if (client && "result" in state) showLobby(state, client, nowS);
  focusTopCard();
  markOverflow();
}

function linkWords(state: State, client: Client | null): string {
  if (state.name === "loading") return state.trouble;
  if (state.name === "connecting") return "Connecting…";
  if (!client) return "";
  if (!client.live) return state.name === "running" && state.leave.is === "confirmed" ? "Leaving…" : "Reconnecting…";
  return client.view?.paused ? "Paused by the operator" : "";
}

function showLobby(state: State & { result: Result | null }, client: Client, nowS: number): void {
  const { result } = state;
  const { game } = client;
  const watching = state.name === "watching";
  const entering = state.name === "entering";
  const others = friendsInPlay(client).filter((mate) => !watching || mate.id !== state.friend);
  byId("lobby").classList.toggle("watching", watching);
  byId("lobby").classList.toggle("unarmed", !armed(state, nowS));
  byId<HTMLButtonElement>("enter").disabled = entering || !armed(state, nowS);
  byId("not-ready").hidden = !(entering && (client.ready || !client.live));
  byId("lobby").classList.toggle("won", !!result?.summary.won && !watching);
  byId("summary").hidden = !result || watching;
  showOutcome(result?.summary.outcome ?? null, client.view?.me.id ?? 0);
  byId("replay").hidden = !result?.summary.replay || watching;
  byId("replay").setAttribute("href", `.${result?.summary.replay}`);
  byId("briefing").hidden = !!result || watching;
  byId("watch").hidden = !others.length || entering;
  byId("stop-watching").hidden = !watching;
  setText("watch", watching ? "Next friend" : "Watch");
  const muster = client.view?.muster ?? null;
  const goesOn = friendsInPlay(client).length > 0;
  byId("lobby").classList.toggle("waiting", !!muster && entering);
  setText("enter", enterLabel(game, { last: result?.summary ?? null, muster, entering, goesOn }));
  showWaiting(client);
  if (watching) {
    const name = nameIn(client.team, state.friend);
    setText(
      "lobby-title",
      { playing: `Watching ${name}`, down: `${name} is down`, gone: `${name} has left` }[state.fate],
    );
  } else {
    setText("lobby-title", result ? ending(result.summary, game) : game.words.goal);
  }
  if (result) showResult(result, game);
}

function showResult(result: Result, game: Game): void {
  const { survived_s, kills, points } = result.summary;
  const [place, note] = standing(result, game);
  setText("summary-time", clock(survived_s));
  setText("summary-kills", String(kills));
  setText("summary-kills-note", kills === 1 ? "kill" : "kills");
  byId("summary-score").hidden = !points && game.rules.rank_by !== "points";
  setText("summary-points", String(points));
  setText("summary-rank", place);
  setText("summary-rank-note", note);
}
