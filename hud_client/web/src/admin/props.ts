/** Props on the console's map, and in words. */
import type { Pen } from "../dom";
import { boundsOf, type Game, isBroken, type Point, type PropState } from "../lib";
import { box, line, outline } from "../pen";

const LEAST_SIDE_PX = 14;

/** `px` is the size of a pixel in metres. */
export function drawProps(pen: Pen, game: Game, props: PropState[], px: number): void {
  for (const prop of props) {
    const color = game.props[prop.kind]?.look.color ?? "#ffffff";
    const least = LEAST_SIDE_PX * px;
    const { x, y, w, h } = boundsOf({ ...prop, w: Math.max(prop.w, least), h: Math.max(prop.h, least) });
    if (prop.solid) box(pen, x, y, w, h, color);
    else if (prop.blocks === "none" && !isBroken(prop)) box(pen, x, y, w, h, `${color}33`);
    if (isOpen(prop)) pen.setLineDash([6 * px, 6 * px]);
    outline(pen, { x, y, w, h }, color, 2 * px);
    pen.setLineDash([]);
    if (isBroken(prop)) {
      line(pen, "#ff6b6b", 3 * px, x, y, x + w, y + h);
      line(pen, "#ff6b6b", 3 * px, x + w, y, x, y + h);
    } else if (prop.hp < prop.max_hp) {
      box(pen, x, y - 10 * px, w, 6 * px, "#5a2530");
      box(pen, x, y - 10 * px, (w * prop.hp) / prop.max_hp, 6 * px, "#8ee06b");
    }
  }
}

/** The smallest there, so that a zone hides nothing within it. */
export function propAt(props: PropState[], at: Point, slackM: number): PropState | undefined {
  const there = props.filter(
    ({ x, y, w, h }) => Math.abs(at.x - x) <= w / 2 + slackM && Math.abs(at.y - y) <= h / 2 + slackM,
  );
  return there.sort((a, b) => a.w * a.h - b.w * b.h)[0];
}

export function describeProp(prop: PropState): string {
  const { id, kind, name, hp, max_hp, solid, blocks, use } = prop;
  const facts = [
    name ? `${kind} "${name}"` : kind,
    isBroken(prop) ? "broken" : max_hp > 0 && `${Math.round(hp * 10) / 10} of ${max_hp} health`,
    isOpen(prop) ? "open" : solid && `blocks ${blocks}`,
    use && `prompt "${use}"`,
  ];
  return `Prop ${id}: ${facts.filter(Boolean).join(", ")}`;
}

function isOpen(prop: PropState): boolean {
  return prop.blocks !== "none" && !prop.solid && !isBroken(prop);
}
