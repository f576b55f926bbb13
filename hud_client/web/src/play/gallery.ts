/** A game's own pictures and sounds. Whatever has not arrived, or never does, is simply absent. */
import { artUrl, type Game } from "../lib";

const PICTURE = /\.(png|jpg|gif|webp|bmp)$/;
// So that the rest of the page still finds a free connection.
const AT_ONCE = 4;
const RETRY_AFTER_S = [1, 4, 15, 60, 120];

type Piece = ImageBitmap | AudioBuffer;

export function hasArt(game: Game): boolean {
  return Object.keys(game.art ?? {}).length > 0;
}

export class Gallery {
  /** Rises with each file that arrives, so that what was drawn without it can be drawn again. */
  revision = 0;
  private game?: Game;
  private pieces = new Map<string, Piece>();
  private wanted = new Set<string>();
  /** Asked for, and neither here nor failed yet. */
  private awaited = new Set<string>();
  private givenUp = new Set<string>();
  private queue: { url: string; failures: number }[] = [];
  private loading = 0;

  /** `onTrouble` is called when a file first fails to load. */
  constructor(
    private serverUrl: string,
    private onTrouble: () => void = () => {},
  ) {}

  /** Loads whatever of this game is missing, and forgets the rest. Cheap for the same game. */
  follow(game: Game): void {
    if (game === this.game) return;
    this.game = game;
    const before = this.wanted;
    this.wanted = new Set(Object.keys(game.art ?? {}).flatMap((name) => artUrl(this.serverUrl, game, name) ?? []));
    for (const url of before) if (!this.wanted.has(url)) this.forget(url);
    for (const url of this.wanted) {
      if (before.has(url) && !this.givenUp.has(url)) continue;
      this.awaited.add(url);
      this.queue.push({ url, failures: 0 });
    }
    this.givenUp.clear();
    this.loadMore();
  }

  /** The share of the files that have had their first try, from 0 to 1. */
  get progress(): number {
    return this.wanted.size ? 1 - this.awaited.size / this.wanted.size : 1;
  }

  picture(name: string | null | undefined): ImageBitmap | undefined {
    const piece = this.piece(name);
    return piece instanceof ImageBitmap ? piece : undefined;
  }

  sound(name: string | null | undefined): AudioBuffer | undefined {
    const piece = this.piece(name);
    return piece instanceof AudioBuffer ? piece : undefined;
  }

  private piece(name: string | null | undefined): Piece | undefined {
    return name && this.game ? this.pieces.get(artUrl(this.serverUrl, this.game, name) ?? "") : undefined;
  }

  private forget(url: string): void {
    this.pieces.delete(url);
    this.awaited.delete(url);
  }

  private loadMore(): void {
    while (this.loading < AT_ONCE) {
      const next = this.queue.shift();
      if (!next) return;
      if (this.wanted.has(next.url)) void this.load(next.url, next.failures);
    }
  }

  private async load(url: string, failures: number): Promise<void> {
    this.loading++;
    try {
      const piece = await fetchPiece(url);
      if (this.wanted.has(url)) this.pieces.set(url, piece);
      this.revision++;
    } catch (error) {
      this.retry(url, failures, error);
    }
    this.awaited.delete(url);
    this.loading--;
    this.loadMore();
  }

  private retry(url: string, failures: number, error: unknown): void {
    if (!failures) this.onTrouble();
    const waitS = RETRY_AFTER_S[failures];
    if (waitS === undefined) {
      this.givenUp.add(url);
      console.warn(`${url} did not load, so the page's own shape or sound stands in for it: ${error}`);
      return;
    }
    setTimeout(() => {
      this.queue.push({ url, failures: failures + 1 });
      this.loadMore();
    }, waitS * 1000);
  }
}

async function fetchPiece(url: string): Promise<Piece> {
  const reply = await fetch(url);
  if (!reply.ok) throw new Error(`status ${reply.status}`);
  // Tiled and Aseprite show a picture's own values, whatever colour profile it carries.
  if (PICTURE.test(url)) return createImageBitmap(await reply.blob(), { colorSpaceConversion: "none" });
  // An offline context needs no gesture first.
  return new OfflineAudioContext(1, 1, 44_100).decodeAudioData(await reply.arrayBuffer());
}
