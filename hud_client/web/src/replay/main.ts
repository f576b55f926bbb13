/** The replay page. Its address holds the recording, the run that is followed, and the moment. */
import { byId, clock, make, remembered, setText } from "../dom";
import { Refusal } from "../lib";
import { Sound } from "../play/sound";
import { api, reasonOf } from "../server";
import { hurtLine } from "./hurts";
import { Screen } from "./screen";
import { type Contents, type Still, Tape } from "./tape";

const RETRY_MS = 3000;
const HURT_LINES = 40;
const SKIP_S = 5;
const BEFORE_FALL_S = 4;
const query = new URLSearchParams(location.search);
const id = encodeURIComponent(query.get("id") ?? "");
const token = remembered("sessionStorage", "token") ?? "";
const seek = byId<HTMLInputElement>("seek");
const followed = byId<HTMLSelectElement>("followed");

class Playback {
  private timeS: number;
  private playing = !query.has("t");
  private drawnMs = performance.now();
  private listed = "";
  private sound = new Sound();
  private screen: Screen;

  constructor(private tape: Tape) {
    const { entries } = tape.contents;
    const entry = entries.find(({ run }) => String(run) === query.get("run")) ?? entries[0];
    const players = [...new Set(entries.map(({ player }) => player))];
    followed.append(...players.map((player) => new Option(tape.nameOf(player), String(player))));
    followed.value = String(entry?.player);
    seek.max = String(tape.toS - tape.fromS);
    this.timeS = entry?.time_s ?? tape.fromS;
    if (query.has("t")) this.goTo(tape.fromS + (Number(query.get("t")) || 0));
    this.screen = new Screen(byId<HTMLCanvasElement>("scene"), tape, this.sound);
    this.markFalls();
    this.bind();
  }

  frame(): void {
    requestAnimationFrame(() => this.frame());
    const { tape } = this;
    const nowMs = performance.now();
    const stepS = Math.min(0.2, (nowMs - this.drawnMs) / 1000) * Number(byId<HTMLSelectElement>("speed").value);
    const stills = tape.around(this.timeS);
    this.drawnMs = nowMs;
    setText("notice", stills ? "" : "Loading…");
    if (stills) {
      this.screen.draw(stills, this.timeS, Number(followed.value));
      this.listHurts(stills);
      this.playing &&= this.timeS < tape.toS;
      if (this.playing) this.goTo(this.timeS + stepS);
    }
    seek.value = String(this.timeS - tape.fromS);
    setText("time", `${clock(this.timeS - tape.fromS)} / ${clock(tape.toS - tape.fromS)}`);
    setText("play", this.playing ? "Pause" : "Play");
    setText("mute", this.sound.muted ? "Unmute" : "Mute");
  }

  private goTo(timeS: number): void {
    this.timeS = Math.max(this.tape.fromS, Math.min(timeS, this.tape.toS));
  }

  private toggle(): void {
    if (this.timeS >= this.tape.toS) this.goTo(this.tape.fromS);
    this.playing = !this.playing;
  }

  private bind(): void {
    byId("play").addEventListener("click", () => this.toggle());
    byId("mute").addEventListener("click", () => this.sound.toggle());
    byId("share").addEventListener("click", () => this.share());
    seek.addEventListener("input", () => this.goTo(this.tape.fromS + seek.valueAsNumber + 1e-3));
    addEventListener("keydown", (event) => {
      if (event.target !== document.body) return;
      if (event.code === "Space") this.toggle();
      this.goTo(this.timeS + SKIP_S * (Number(event.code === "ArrowRight") - Number(event.code === "ArrowLeft")));
    });
  }

  private share(): void {
    const runs = this.tape.contents.entries.filter(({ player }) => String(player) === followed.value);
    query.set("run", String(runs[0]?.run ?? ""));
    query.set("t", (this.timeS - this.tape.fromS).toFixed(2));
    history.replaceState(null, "", `?${query}`);
    const link = byId<HTMLInputElement>("link");
    Object.assign(link, { hidden: false, value: location.href }).select();
    // A page on plain HTTP has no clipboard, so the link is shown as well.
    void navigator.clipboard?.writeText(location.href).catch(() => undefined);
  }

  private markFalls(): void {
    const { tape } = this;
    for (const { player, time_s } of tape.contents.falls) {
      const mark = make("button");
      mark.title = mark.ariaLabel = `${tape.nameOf(player)} fell at ${clock(time_s - tape.fromS)}`;
      mark.style.left = `${(100 * (time_s - tape.fromS)) / (tape.toS - tape.fromS || 1)}%`;
      mark.addEventListener("click", () => {
        followed.value = String(player);
        this.goTo(time_s - BEFORE_FALL_S);
      });
      byId("falls").append(mark);
    }
  }

  private listHurts(stills: Still[]): void {
    const { tape } = this;
    const past = stills.filter(({ time_s }) => time_s <= this.timeS);
    const lines = past.flatMap(({ time_s, events }) =>
      events.flatMap((event) => {
        const line = hurtLine(event, tape.contents.game, (player) => tape.nameOf(player));
        return line ? [`${clock(time_s - tape.fromS)} ${line}`] : [];
      }),
    );
    const newest = lines.slice(-HURT_LINES).reverse();
    if (newest.join() !== this.listed) byId("hurts").replaceChildren(...newest.map((line) => make("li", line)));
    this.listed = newest.join();
  }
}

async function start(): Promise<void> {
  try {
    const contents = await api<Contents>(`replays/${id}`, { token });
    if (!contents.parts.length) throw new Refusal(404, "nothing of this fight has been recorded");
    document.title = `${contents.game.words.title ?? contents.game.name}: replay`;
    byId("deck").hidden = byId("log").hidden = false;
    byId<HTMLDetailsElement>("log").open = !!token;
    new Playback(new Tape(id, contents, token)).frame();
  } catch (error) {
    setText("notice", `${reasonOf(error)}.`);
    if (!(error instanceof Refusal && [404, 422].includes(error.status))) setTimeout(start, RETRY_MS);
  }
}

void start();
