/** The browser HUD: joins, then ties the session, the controls and the scene together on every frame. */

import { byId, remembered, setText } from "../dom";
import { api, Refusal, reasonOf } from "../lib/api";
import { Client, now } from "../lib/client";
import { join, savedTicket } from "../lib/connection";
import { type Game, solidsOf } from "../lib/game";
import { Flag } from "../lib/generated";
import { Trigger } from "../lib/trigger";
import { assistedAim, Controls } from "./controls";
import { Effects } from "./effects";
import { Panels } from "./panels";
import { Scene } from "./scene";
import { Sound } from "./sound";

const canvas = byId<HTMLCanvasElement>("scene");
const [nameField, codeField] = [byId<HTMLInputElement>("name"), byId<HTMLInputElement>("code")];
const [sound, controls, panels, trigger] = [new Sound(), new Controls(canvas), new Panels(), new Trigger()];
const effects = new Effects(sound);
const scene = new Scene(canvas, effects, controls);
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
let client: Client | null = null;
let rollCallInS = 0;

function askName(error: string): void {
  client = null;
  for (const id of ["hud", "lobby", "connection"]) byId(id).hidden = true;
  byId("join").hidden = false;
  setText("join-error", error);
  nameField.focus();
}

async function enterAs(name: string, game: Game): Promise<void> {
  const ticket = await join(name, codeField.value);
  byId("join").hidden = true;
  nameField.blur();
  client = new Client(ticket, game, askName);
}

/** Keeps trying for as long as the server is merely away. */
async function patiently<T>(attempt: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Refusal) || ![0, 503].includes(error.status)) throw error;
      byId("connection").hidden = false;
      setText("connection", "Connecting…");
      await pause(1000);
    }
  }
}

function drawBackdrop(game: Game, nowS: number): void {
  const centre = { x: game.map.width_m / 2 + Math.sin(nowS / 14) * 14, y: game.map.height_m * 0.36 };
  const moment = { timeS: 0, monsters: [], avatars: [], events: [] };
  scene.draw({ game, view: null, moment, centre, aim: 0, nowS, nameOf: () => "" });
}

function drawPlay(playing: Client, nowS: number): void {
  const { game, view, team } = playing.session;
  const [intent, moment] = [controls.read(), playing.timeline.at(nowS)];
  playing.poll(intent);
  effects.advance(nowS);
  panels.update(playing, nowS < effects.notice.untilS ? effects.notice.text : "", sound.muted);
  if (!view) {
    drawBackdrop(game, nowS);
    return;
  }
  const watched = playing.session.active
    ? undefined
    : moment.avatars.find((avatar) => avatar.id === playing.session.watching);
  const own = playing.prediction.position(nowS);
  // Between runs the card covers the lower half of the screen, so the camera makes room.
  const centre = watched ?? (playing.session.active ? own : { x: own.x, y: own.y + 7 });
  const foes = moment.monsters.filter((monster) => !(monster.flags & Flag.thrall));
  const nameOf = (id: number) => team.find((mate) => mate.id === id)?.name ?? "someone";
  controls.assist = (aim, tolerance) => assistedAim(centre, aim, tolerance, foes, solidsOf(game.map), game.gun.range_m);
  const end =
    playing.session.active && playing.live && !view.paused && trigger.pull(game, view.me, centre, intent, foes, nowS);
  if (end) effects.shot(centre, end, 1);
  for (const event of moment.events) effects.play(event, game, centre, view.me.id, nameOf);
  if (playing.session.active && view.roll_call_in_s > rollCallInS) sound.play("rollCall");
  rollCallInS = view.roll_call_in_s;
  scene.draw({ game, view, moment, centre, aim: intent.aim, nowS, nameOf });
}

function bindButtons(): void {
  const actions = {
    enter: () => client?.session.want("enter"),
    leave: () => client?.session.want("leave"),
    watch: () => client?.watchNext(),
    mute: () => sound.toggle(),
  };
  for (const [id, action] of Object.entries(actions)) {
    byId(id).addEventListener("click", () => {
      // A focused button would take the space bar, which fires.
      byId(id).blur();
      action();
    });
  }
  addEventListener("keydown", (event) => {
    if (event.target !== document.body || event.repeat) return;
    if (event.code === "KeyM") actions.mute();
    if (event.key === "Enter" && !client?.session.active) actions.enter();
  });
}

async function start(): Promise<void> {
  const game = await patiently(() => api<Game>("game"));
  nameField.value = remembered("localStorage", "name") ?? "";
  codeField.value = new URLSearchParams(location.hash.slice(1)).get("code") ?? "";
  codeField.hidden = !game.needs_code;
  let joining = false;
  byId("join").addEventListener("submit", async (event) => {
    event.preventDefault();
    if (joining) return;
    joining = true;
    await enterAs(nameField.value, game).catch((error) => askName(reasonOf(error)));
    joining = false;
  });
  bindButtons();
  setInterval(() => client?.poll(controls.read()), 25);
  const frame = () => {
    requestAnimationFrame(frame);
    if (client) drawPlay(client, now());
    else drawBackdrop(game, now());
  };
  frame();
  const saved = savedTicket();
  if (saved) await patiently(() => enterAs(saved.name, game));
  else askName("");
}

start().catch((error) => askName(reasonOf(error)));
