// A whole HUD in Phaser, on a site of its own.
//
//   rezhorde up --allow-origin http://127.0.0.1:3000
//   npm install && python -m http.server 3000 --bind 127.0.0.1
//
// Then open http://127.0.0.1:3000. Add ?server=URL, &code=JOIN_CODE or &room=CODE as you need them.

const PIXELS_PER_M = 16;
const TRACER_MS = 90;
const PICTURE = /\.(png|jpg|gif|webp|bmp)$/;
const query = new URLSearchParams(location.search);
const server = (query.get("server") ?? "http://127.0.0.1:8080").replace(/\/+$/, "");
const status = document.getElementById("status");
const colorOf = (hex) => Number.parseInt(hex.slice(1), 16);

function giveUp(words) {
  status.textContent = words;
  throw new Error(words);
}

const library = await import(`${server}/static/rezhorde.js`).catch(() =>
  giveUp(`Start the server at ${server} with --allow-origin ${location.origin}`),
);
const { artUrl, connect, EventType, kindOf, pickupOf, solidsOf } = library;
const joining = { name: "Phaser", code: query.get("code"), room: query.get("room") };
const client = await connect(server, joining).catch((error) => giveUp(error.message));
let shutOut = null;
client.on("shutOut", (reason) => {
  shutOut = reason;
});

class Horde extends Phaser.Scene {
  preload() {
    const { game } = client;
    const pictures = Object.keys(game.art ?? {}).filter((name) => PICTURE.test(game.art[name]));
    for (const name of pictures) this.load.image(name, artUrl(server, game, name));
  }

  create() {
    this.pen = this.add.graphics();
    this.sprites = this.add.group({ classType: Phaser.GameObjects.Image });
    this.tracers = [];
    this.keys = this.input.keyboard.addKeys("W,A,S,D");
    this.cameras.main.setZoom(PIXELS_PER_M);
    this.input.keyboard.on("keydown", ({ key }) => {
      if (key === "Enter") client.enter();
      if (key === "Backspace") client.leave();
      if (key === "r") client.reload();
      if (/^[1-4]$/.test(key)) client.choose(Number(key) - 1);
    });
  }

  update(timeMs) {
    status.textContent = describe();
    // The player as predicted, and everything else gliding between two views.
    const frame = client.frame();
    if (!frame) return;
    this.cameras.main.centerOn(frame.me.x, frame.me.y);
    this.steer();
    this.draw(frame, timeMs);
  }

  steer() {
    const { W, A, S, D } = this.keys;
    const pointer = this.input.activePointer;
    const way = new Phaser.Math.Vector2(D.isDown - A.isDown, S.isDown - W.isDown).normalize();
    const aim = Math.atan2(pointer.y - this.scale.height / 2, pointer.x - this.scale.width / 2);
    client.input({ way, aim, fire: pointer.isDown });
  }

  draw(frame, timeMs) {
    const { pen } = this;
    const { game } = client;
    const show = (thing, look, radius, color) => {
      if (look?.sheet && this.textures.exists(look.image)) this.stamp(thing, look, radius, timeMs / 1000);
      else pen.fillStyle(color).fillCircle(thing.x, thing.y, radius);
    };
    for (const sprite of this.sprites.getChildren()) this.sprites.killAndHide(sprite);
    pen.clear().fillStyle(0x222836).fillRect(0, 0, game.map.width_m, game.map.height_m);
    for (const { x, y, w, h } of solidsOf(game.map)) pen.fillStyle(0x566076).fillRect(x, y, w, h);
    for (const lying of frame.view.pickups) {
      const { look } = pickupOf(game, lying.type);
      show(lying, look, 0.4, colorOf(look.color));
    }
    for (const monster of frame.monsters) {
      const { look, radius_m } = kindOf(game, monster.kind);
      show(monster, look, radius_m, colorOf(look.color));
    }
    for (const flying of frame.projectiles) show(flying, null, 0.25, 0xffffff);
    for (const avatar of frame.avatars) {
      const mine = avatar.id === frame.view.me.id;
      show({ ...avatar, ...(mine && frame.me), facing: avatar.aim }, game.player.look, 0.5, mine ? 0xffc857 : 0x5ec8ff);
    }

    const shots = frame.events.filter((event) => event.type === EventType.shot);
    this.tracers.push(...shots.map((shot) => ({ ...shot, untilMs: timeMs + TRACER_MS })));
    this.tracers = this.tracers.filter((tracer) => tracer.untilMs > timeMs);
    for (const { x, y, x2, y2 } of this.tracers) pen.lineStyle(0.1, 0xfff6dc).lineBetween(x, y, x2, y2);
  }

  /** Draws one frame of a look's `sheet`. Each of its rectangles becomes a frame of the picture's texture. */
  stamp({ id, x, y, moving, facing = 0 }, look, radius, timeS) {
    const { animations, width, height } = look.sheet;
    const behind = Math.cos(facing) < 0 ? "right" : "left";
    const cuts = (moving && animations.walk) || animations.idle;
    const cut = cuts[Math.floor(timeS / cuts[0].seconds + id) % cuts.length];
    const texture = this.textures.get(look.image);
    const name = Object.values(cut).join();
    if (!texture.has(name))
      texture.add(name, 0, cut.x, cut.y, cut.w, cut.h).setTrim(width, height, cut.left, cut.top, cut.w, cut.h);
    const scale = (look.width_m ?? 3.2 * radius) / width;
    const mirrored = (look.turns ?? "mirror") === "mirror" && look.faces === behind;
    const sprite = this.sprites.get().setActive(true).setVisible(true).setTexture(look.image, name);
    sprite.setOrigin(...look.anchor).setPosition(x, y).setDepth(y);
    sprite.setScale(mirrored ? -scale : scale, scale).setRotation(look.turns === "rotate" ? facing : 0);
  }
}

function describe() {
  if (shutOut) return `The server has shut you out (${shutOut}). Reload the page to join again.`;
  if (!client.live) return "Connecting…";
  const { me, summary, board } = client.view;
  if (client.ready) return "Waiting for the others. Press Backspace if you are not ready.";
  if (!client.active) return `${summary ? `Ended by ${summary.cause}. ` : ""}Press Enter to start a run.`;
  const options = board?.choice?.options.map((option, index) => `${index + 1}: ${option}`) ?? [];
  return [`${Math.ceil(me.hp)} health`, `kills: ${me.kills}`, board?.banner, ...options].filter(Boolean).join(" · ");
}

new Phaser.Game({
  type: Phaser.CANVAS,
  scene: Horde,
  scale: { mode: Phaser.Scale.RESIZE },
  audio: { noAudio: true },
  // Phaser's `pixelArt` would also round places, which are metres here.
  antialias: false,
});
