/** The replay page, which plays one run at a time. Its address holds the recording, the run, and the moment. */
import { byId, clock, make, remembered, setText } from "../dom";
import { Refusal } from "../lib";
import { playLink, savedLogin, scoresLink } from "../place";
import { showLoading } from "../play/loading";
import { Sound } from "../play/sound";
import { api, reasonOf } from "../server";
import type { Contents, Still } from "./contents";
import { hurtLines, type Whose } from "./hurts";
import { type Run, Runs } from "./runs";
import { Screen } from "./screen";
import { Tape } from "./tape";

const RETRY_MS = 3000;
const SKIP_S = 5;
const BEFORE_FALL_S = 4;
const query = new URLSearchParams(location.search);
const id = encodeURIComponent(query.get("id") ?? "");
const token = remembered("sessionStorage", "token") ?? "";
const seek = byId<HTMLInputElement>("seek");
const followed = byId<HTMLSelectElement>("followed");
const whose = byId<HTMLSelectElement>("whose");

class Playback {
  private runs: Runs;
  private run: Run;
  private timeS: number;
  private playing = !query.has("t");
  private drawnMs = performance.now();
  private listed = "";
  private sound = new Sound();
  private screen: Screen;

  constructor(private tape: Tape) {
    const runs = new Runs(tape.contents);
    const linked = runs.numbered(Number(query.get("run")));
    this.runs = runs;
    this.timeS = query.has("t") ? tape.fromS + (Number(query.get("t")) || 0) : linked.fromS;
    this.run = runs.showing(this.timeS, linked);
    this.screen = new Screen(byId<HTMLCanvasElement>("scene"), tape.contents.game, runs, this.sound);
    followed.append(...runs.all.map((run) => new Option(runs.titleOf(run), String(run.entry.run))));
    this.follow(this.run, this.timeS);
    this.bind();
  }

  frame(): void {
    requestAnimationFrame(() => this.frame());
    const { run } = this;
    const nowMs = performance.now();
    const stepS = Math.min(0.2, (nowMs - this.drawnMs) / 1000) * Number(byId<HTMLSelectElement>("speed").value);
    const stills = this.tape.around(this.timeS);
    this.drawnMs = nowMs;
    setText("notice", stills ? "" : "Loading…");
    if (stills) {
      this.screen.draw(stills, this.timeS, run.entry.player, this.playing);
      this.listHurts(stills);
      this.playing &&= this.timeS < run.toS;
      if (this.playing) this.goTo(this.timeS + stepS);
    }
    showLoading(this.screen.gallery.progress);
    seek.value = String(this.timeS - run.fromS);
    setText("time", `${clock(run.clockAt(this.timeS))} / ${clock(run.clockAt(run.toS))}`);
    setText("play", this.playing ? "Pause" : "Play");
    setText("mute", this.sound.muted ? "Unmute" : "Mute");
  }

  private follow(run: Run, timeS: number): void {
    this.run = run;
    this.goTo(timeS);
    followed.value = String(run.entry.run);
    seek.max = String(run.toS - run.fromS);
    this.markFalls();
  }

  private goTo(timeS: number): void {
    this.timeS = Math.max(this.run.fromS, Math.min(timeS, this.run.toS));
  }

  private toggle(): void {
    if (this.timeS >= this.run.toS) this.goTo(this.run.fromS);
    this.playing = !this.playing;
  }

  private bind(): void {
    byId("play").addEventListener("click", () => this.toggle());
    byId("mute").addEventListener("click", () => this.sound.toggle());
    byId("share").addEventListener("click", () => this.share());
    seek.addEventListener("input", () => this.goTo(this.run.fromS + seek.valueAsNumber + 1e-3));
    followed.addEventListener("change", () => {
      const run = this.runs.numbered(Number(followed.value));
      this.follow(run, run.covers(this.timeS) ? this.timeS : run.fromS);
    });
    addEventListener("keydown", (event) => {
      if (event.target !== document.body) return;
      if (event.code === "Space") this.toggle();
      this.goTo(this.timeS + SKIP_S * (Number(event.code === "ArrowRight") - Number(event.code === "ArrowLeft")));
    });
  }

  private share(): void {
    query.set("run", String(this.run.entry.run));
    query.set("t", (this.timeS - this.tape.fromS).toFixed(2));
    history.replaceState(null, "", `?${query}`);
    const link = byId<HTMLInputElement>("link");
    Object.assign(link, { hidden: false, value: location.href }).select();
    // A page on plain HTTP has no clipboard, so the link is shown as well.
    void navigator.clipboard?.writeText(location.href).catch(() => undefined);
  }

  private markFalls(): void {
    const { run, runs } = this;
    const falls = this.tape.contents.falls.filter(({ time_s }) => run.covers(time_s));
    const marks = falls.map(({ player, time_s }) => {
      const mark = make("button");
      mark.title = mark.ariaLabel = `${runs.nameOf(player, time_s)} fell at ${clock(run.clockAt(time_s))}`;
      mark.style.left = `${(100 * (time_s - run.fromS)) / (run.toS - run.fromS || 1)}%`;
      mark.addEventListener("click", () => this.follow(runs.ofPlayer(player, time_s) ?? run, time_s - BEFORE_FALL_S));
      return mark;
    });
    byId("falls").replaceChildren(...marks);
  }

  private listHurts(stills: Still[]): void {
    const lines = hurtLines(stills, this.timeS, this.run, this.runs, whose.value as Whose);
    if (lines.join() !== this.listed) byId("hurts").replaceChildren(...lines.map((line) => make("li", line)));
    this.listed = lines.join();
  }
}

async function start(): Promise<void> {
  try {
    const contents = await api<Contents>(`replays/${id}`, { token });
    if (!contents.parts.length) throw new Refusal(404, "nothing of this fight has been recorded");
    document.title = `${contents.game.words.title ?? contents.game.name}: replay`;
    byId("deck").hidden = byId("log").hidden = false;
    new Playback(new Tape(id, contents, token)).frame();
  } catch (error) {
    setText("notice", `${reasonOf(error)}.`);
    if (!(error instanceof Refusal && [404, 422].includes(error.status))) setTimeout(start, RETRY_MS);
  }
}

/** The address may be shared, and so names no room. This tab's own player knows theirs. */
function linkBack(): void {
  const room = savedLogin()?.room ?? null;
  byId("to-play").setAttribute("href", playLink(room));
  byId("to-scores").setAttribute("href", scoresLink(room));
}

linkBack();
void start();
