/** What the page shows, as one state and the events that change it. It touches no DOM, and is tested without one. */
import { EventType, type Mate, type Summary, type View } from "../lib";

// A button that starts or ends a run works only once the fingers and keys have been still for this long.
const QUIET_AFTER_RUN_S = 1.2;
const QUIET_BEFORE_LEAVING_S = 0.5;
const LEAVE_ASKED_S = 5;
// The second tap of a double tap must not take back the first.
const SECOND_TAP_S = 0.5;

/** How the last run went. Where the server cannot say, `summary` holds what the page last saw. */
export interface Result {
  summary: Summary;
  told: boolean;
}

export type State =
  | { name: "loading"; trouble: string }
  | { name: "naming"; error: string; field: "name" | "code" }
  | { name: "joining"; trouble: string }
  | { name: "connecting" }
  | { name: "resting"; result: Result | null; armedS: number }
  | { name: "watching"; result: Result | null; friend: number; fate: "playing" | "down" | "gone" }
  | { name: "entering"; result: Result | null; armedS: number }
  | { name: "running"; last: View; restarted: boolean; leave: Leaving };

type Leaving = { is: "no" } | { is: "asked"; armedS: number; untilS: number } | { is: "confirmed" };

/** `entering` is whether the client still wants a run, which after a reload it learns from the server. */
type Seen = { is: "view"; view: View; team: Mate[]; entering: boolean };

export type Happening =
  | { is: "delayed" | "joinDelayed"; trouble: string }
  | { is: "refused"; error: string; field: "name" | "code" }
  | { is: "submitted" }
  | { is: "joined" }
  | Seen
  | { is: "restart" }
  | { is: "touched" }
  | { is: "enter" | "notReady" | "leave" | "confirmLeave" | "stay" | "stopWatching" }
  | { is: "watchNext"; friends: number[] };

export const START: State = { name: "loading", trouble: "" };

export function next(state: State, event: Happening, nowS: number): State {
  if (event.is === "refused") return { name: "naming", error: event.error, field: event.field };
  switch (state.name) {
    case "loading":
    case "naming":
    case "joining":
      if (event.is === "submitted") return { name: "joining", trouble: "" };
      if (event.is === "delayed" && state.name === "loading") return { ...state, trouble: event.trouble };
      if (event.is === "joinDelayed") return { name: "joining", trouble: event.trouble };
      return event.is === "joined" ? { name: "connecting" } : state;
    case "running":
      return whileRunning(state, event, nowS);
    default:
      return betweenRuns(state, event, nowS);
  }
}

/** Whether the button that would start or end a run, or take back a ready, works yet. */
export function armed(state: State, nowS: number): boolean {
  if (state.name === "running") return state.leave.is === "asked" && nowS >= state.leave.armedS;
  return state.name === "watching" || ("armedS" in state && nowS >= state.armedS);
}

function whileRunning(state: State & { name: "running" }, event: Happening, nowS: number): State {
  const { leave } = state;
  const asked = { is: "asked", armedS: nowS + QUIET_BEFORE_LEAVING_S, untilS: nowS + LEAVE_ASKED_S } as const;
  switch (event.is) {
    case "view": {
      if (event.view.me.state !== "active")
        return { name: "resting", result: resultOf(event.view) ?? lastSeen(state), armedS: nowS + QUIET_AFTER_RUN_S };
      const lapsed = leave.is === "asked" && nowS > leave.untilS;
      return { ...state, last: event.view, restarted: false, leave: lapsed ? { is: "no" } : leave };
    }
    case "restart":
      return { ...state, restarted: true };
    case "leave":
      return leave.is === "no" ? { ...state, leave: asked } : state;
    case "touched":
      return leave.is === "asked" && !armed(state, nowS)
        ? { ...state, leave: { ...leave, armedS: asked.armedS } }
        : state;
    case "confirmLeave":
      return armed(state, nowS) ? { ...state, leave: { is: "confirmed" } } : state;
    case "stay":
      return leave.is === "asked" ? { ...state, leave: { is: "no" } } : state;
    default:
      return state;
  }
}

type BetweenRuns = State & { name: "connecting" | "resting" | "watching" | "entering" };

function betweenRuns(state: BetweenRuns, event: Happening, nowS: number): State {
  const result = state.name === "connecting" ? null : state.result;
  switch (event.is) {
    case "view":
      return seeing(state, event, nowS);
    case "touched":
      return state.name === "resting" && !armed(state, nowS) ? { ...state, armedS: nowS + QUIET_AFTER_RUN_S } : state;
    case "enter":
      return state.name !== "entering" && armed(state, nowS)
        ? { name: "entering", result, armedS: nowS + SECOND_TAP_S }
        : state;
    case "notReady":
      return state.name === "entering" && armed(state, nowS)
        ? { name: "resting", result, armedS: nowS + SECOND_TAP_S }
        : state;
    case "watchNext": {
      const after = state.name === "watching" ? event.friends.indexOf(state.friend) : -1;
      const friend = event.friends[(after + 1) % event.friends.length];
      return friend === undefined || state.name === "entering" || !armed(state, nowS)
        ? state
        : { name: "watching", result, friend, fate: "playing" };
    }
    case "restart":
    case "stopWatching":
      return state.name === "watching" ? { name: "resting", result, armedS: nowS } : state;
    default:
      return state;
  }
}

function seeing(state: BetweenRuns, { view, team, entering }: Seen, nowS: number): State {
  if (view.me.state === "active") return { name: "running", last: view, restarted: false, leave: { is: "no" } };
  if (state.name === "connecting")
    return { name: entering ? "entering" : "resting", result: resultOf(view), armedS: nowS };
  const result = resultOf(view) ?? state.result;
  if (state.name === "watching") return { ...state, result, fate: fateOf(state, view, team) };
  // A run can begin and end between two views. After a refusal, no finger is still firing.
  const quietS = view.refusal ? 0 : QUIET_AFTER_RUN_S;
  if (state.name === "entering" && !entering) return { name: "resting", result, armedS: nowS + quietS };
  return { ...state, result };
}

function fateOf({ friend, fate }: State & { name: "watching" }, view: View, team: Mate[]) {
  if (view.events.some((event) => event.type === EventType.death && event.player === friend)) return "down";
  const told = team.find((mate) => mate.id === friend)?.state;
  // The team list lags by up to a second, and may still show someone who has fallen as running.
  if (told === "active") return view.team ? "playing" : fate;
  return told === "dead" ? "down" : "gone";
}

function resultOf(view: View): Result | null {
  return view.summary ? { summary: view.summary, told: true } : null;
}

function lastSeen({ last, restarted, leave }: State & { name: "running" }): Result {
  const cause = restarted ? "a restart" : leave.is === "confirmed" ? "leaving" : "silence";
  const summary = {
    survived_s: last.me.run_s,
    kills: last.me.kills,
    cause,
    ranked: false,
    rank: null,
    rank_today: null,
    points: last.kit?.points ?? 0,
    won: null,
    replay: null,
    kept: true,
    outcome: null,
  };
  return { summary, told: false };
}
