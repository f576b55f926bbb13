/** Plays a game's own sound files, and synthesises the rest: a pitch that slides, with some noise, and dies away. */
import { remembered } from "../dom";

type Recipe = [wave: OscillatorType, fromHz: number, toHz: number, seconds: number, tone: number, noise: number];
const RECIPES = {
  shot: ["square", 320, 60, 0.11, 0.1, 0.3],
  boom: ["square", 140, 35, 0.24, 0.18, 0.55],
  beam: ["sawtooth", 1900, 110, 0.35, 0.14, 0.08],
  hit: ["triangle", 190, 90, 0.07, 0.25, 0.05],
  guard: ["sine", 880, 620, 0.22, 0.16, 0],
  kill: ["sawtooth", 150, 35, 0.26, 0.14, 0.14],
  hurt: ["sawtooth", 110, 55, 0.2, 0.3, 0.2],
  death: ["sawtooth", 220, 25, 1.3, 0.3, 0.1],
  blast: ["sine", 90, 28, 0.5, 0.5, 0.4],
  pickup: ["sine", 520, 1250, 0.2, 0.22, 0],
  stun: ["square", 1400, 120, 0.5, 0.1, 0.1],
  launch: ["sine", 240, 70, 0.16, 0.35, 0.12],
  knock: ["square", 130, 70, 0.08, 0.14, 0.16],
  crash: ["sawtooth", 170, 30, 0.45, 0.16, 0.5],
  slide: ["sawtooth", 55, 120, 0.4, 0.16, 0.12],
  ping: ["sine", 1320, 1180, 0.35, 0.2, 0],
  rollCall: ["sine", 82, 76, 1.1, 0.28, 0],
} satisfies Record<string, Recipe>;
export type SoundName = keyof typeof RECIPES;
const LEAST_GAP_S = 0.04;
const SPARSE_GAP_S = 0.4;
const FAINTEST = 0.02;
const LOUDNESS = 0.6;
const MOST_FILES_AT_ONCE = 16;

interface Playing {
  source: AudioBufferSourceNode;
  startS: number;
  volume: number;
}

export class Sound {
  muted = remembered("localStorage", "muted") === "yes";
  /** For a device that cannot keep up. */
  sparse = false;
  private audio?: AudioContext;
  private noise?: AudioBuffer;
  private playedS = new Map<SoundName, number>();
  /** Oldest first. */
  private files = new Set<Playing>();
  private output?: GainNode;

  constructor() {
    // Browsers start audio only from a gesture.
    for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => this.wake());
  }

  toggle(): void {
    this.muted = !this.muted;
    remembered("localStorage", "muted", this.muted ? "yes" : "no");
    if (this.output) this.output.gain.value = this.muted ? 0 : LOUDNESS;
  }

  /** A `file` is played in place of the synthesised sound. */
  play(name: SoundName | null, volume = 1, file?: AudioBuffer): void {
    const { audio, output } = this;
    if (!audio || !output || this.muted || volume <= FAINTEST) return;
    if (file) this.playFile(audio, output, file, volume);
    else if (name) this.synthesise(audio, output, name, volume);
  }

  private playFile(audio: AudioContext, output: AudioNode, buffer: AudioBuffer, volume: number): void {
    const startS = audio.currentTime;
    const drownsIt = (other: Playing) =>
      other.source.buffer === buffer && startS - other.startS < LEAST_GAP_S && other.volume >= volume;
    if ([...this.files].some(drownsIt)) return;
    const [oldest] = this.files;
    if (oldest && this.files.size >= MOST_FILES_AT_ONCE) {
      oldest.source.stop();
      this.files.delete(oldest);
    }
    const playing = { source: new AudioBufferSourceNode(audio, { buffer }), startS, volume };
    this.files.add(playing);
    playing.source.onended = () => this.files.delete(playing);
    playing.source.connect(new GainNode(audio, { gain: volume })).connect(output);
    playing.source.start();
  }

  private synthesise(audio: AudioContext, output: AudioNode, name: SoundName, volume: number): void {
    const startS = audio.currentTime;
    if (startS - (this.playedS.get(name) ?? -1) < (this.sparse ? SPARSE_GAP_S : LEAST_GAP_S)) return;
    this.playedS.set(name, startS);
    const [type, fromHz, toHz, seconds, tone, noise] = RECIPES[name];
    const pitch = new OscillatorNode(audio, { type });
    pitch.frequency.setValueAtTime(fromHz * (0.94 + Math.random() * 0.12), startS);
    pitch.frequency.exponentialRampToValueAtTime(toHz, startS + seconds);
    const hiss = new AudioBufferSourceNode(audio, { buffer: this.noise, loop: true });
    for (const [source, level] of [
      [pitch, tone],
      [hiss, noise],
    ] as const) {
      if (!level) continue;
      const fade = new GainNode(audio);
      fade.gain.setValueAtTime(level * volume, startS);
      fade.gain.exponentialRampToValueAtTime(0.001, startS + seconds);
      source.connect(fade).connect(output);
      source.start(startS);
      source.stop(startS + seconds);
    }
  }

  private wake(): void {
    this.audio ??= new AudioContext();
    void this.audio.resume();
    if (this.output) return;
    this.output = new GainNode(this.audio, { gain: this.muted ? 0 : LOUDNESS });
    this.output.connect(this.audio.destination);
    this.noise = this.audio.createBuffer(1, 8000, 8000);
    this.noise.getChannelData(0).set(Float32Array.from({ length: 8000 }, () => Math.random() * 2 - 1));
  }
}
