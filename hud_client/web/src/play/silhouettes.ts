/** Silhouettes seen from above, facing +x, about one unit in radius. `gait` swings from -1 to 1. */
import type { Pen } from "../dom";
import type { Look } from "../lib";
import { box, glow, line, mirrored, oval, ring, shape, TAU } from "../pen";

const DARK = "#11131a";
type Silhouette = (pen: Pen, color: string, gait: number, eyes: string) => void;

const blob: Silhouette = (pen, color, gait, eyes) => {
  oval(pen, 0, 0, 1 + gait * 0.1, 1 - gait * 0.1, color);
  mirrored(pen, () => {
    oval(pen, -0.55, 0.6, 0.42, 0.42, color);
    oval(pen, 0.45, 0.33, 0.27, 0.27, DARK);
    oval(pen, 0.52, 0.33, 0.12, 0.12, eyes);
  });
};

const SILHOUETTES: Record<string, Silhouette> = {
  blob,
  shambler(pen, color, gait, eyes) {
    mirrored(pen, (side) => {
      line(pen, color, 0.36, 0, 0.68, 0.75, 0.66, 1.4 + gait * side * 0.22, 0.48);
      line(pen, "#3f4a3c", 0.46, -0.05, 0.68, 0.4, 0.68);
    });
    oval(pen, -0.15, 0, 0.55, 0.92, "#4c5b47");
    oval(pen, 0.22, 0, 0.56, 0.54, DARK);
    oval(pen, 0.22, 0, 0.48, 0.46, color);
    oval(pen, 0.02, -0.14, 0.2, 0.16, "#a8455a");
    mirrored(pen, () => oval(pen, 0.52, 0.19, 0.1, 0.1, eyes));
  },
  bones(pen, color, gait, eyes) {
    line(pen, color, 0.16, -1.25, 0, 0.2, 0);
    mirrored(pen, (side) => {
      for (const rib of [0, 1, 2]) line(pen, color, 0.15, -0.2 - rib * 0.33, 0, -0.32 - rib * 0.33, 0.62 - rib * 0.13);
      line(pen, color, 0.14, 0, 0.3, 0.15 + gait * side * 0.3, 1.05, 0.85 + gait * side * 0.4, 1.0);
    });
    oval(pen, 0.55, 0, 0.6, 0.56, color);
    box(pen, 0.9, -0.3, 0.4, 0.6, color, 0.1);
    mirrored(pen, () => {
      oval(pen, 0.68, 0.24, 0.2, 0.18, DARK);
      oval(pen, 0.7, 0.24, 0.07, 0.07, eyes);
      line(pen, DARK, 0.05, 1.1, 0.1, 1.3, 0.1);
    });
  },
  wrapped(pen, color, gait, eyes) {
    mirrored(pen, (side) =>
      line(pen, color, 0.14, -0.6, 0.35, -1.1, 0.45 + gait * side * 0.15, -1.55, 0.3 - gait * side * 0.2),
    );
    shape(pen, color, -0.95, -0.42, 0.35, -0.85, 1.1, -0.42, 1.1, 0.42, 0.35, 0.85, -0.95, 0.42);
    for (const x of [-0.65, -0.3, 0.05, 0.38]) {
      const half = 0.68 + x * 0.3;
      line(pen, "#00000066", 0.09, x - 0.1, -half, x + 0.12, half);
    }
    box(pen, 0.62, -0.42, 0.26, 0.84, DARK, 0.1);
    mirrored(pen, () => oval(pen, 0.75, 0.2, 0.09, 0.11, eyes));
  },
  claw(pen, color, gait, eyes) {
    line(pen, color, 0.16, -0.8, 0, -1.35, gait * 0.3, -1.8, -gait * 0.3);
    mirrored(pen, (side) => {
      const lunge = gait * side * 0.25;
      line(pen, color, 0.2, 0.1, 0.25, 0.1 + lunge, 0.95);
      shape(
        pen,
        "#fff1dc",
        -0.15 + lunge,
        1.15,
        0.9 + lunge,
        1.2,
        1.85 + lunge,
        0.5,
        0.8 + lunge,
        0.82,
        0.1 + lunge,
        0.78,
      );
      shape(pen, color, -0.3, 0.2, -1.05 - lunge, 0.85, -0.75, 0.1);
    });
    shape(pen, color, 1.2, 0, 0.1, 0.55, -1, 0, 0.1, -0.55);
    line(pen, "#00000066", 0.12, -0.6, 0, 0.2, 0);
    mirrored(pen, () => oval(pen, 0.58, 0.15, 0.13, 0.08, eyes === DARK ? DARK : "#ffffff"));
  },
  ghost(pen, color, gait, eyes) {
    glow(pen, 0, 0, 2, color, 0.35);
    const sway = gait * 0.25;
    shape(
      pen,
      `${color}99`,
      0.3,
      -0.8,
      -1.6,
      -0.75 + sway,
      -0.8,
      -0.3,
      -2.1,
      -sway,
      -0.8,
      0.3,
      -1.6,
      0.75 + sway,
      0.3,
      0.8,
    );
    oval(pen, 0.25, 0, 0.8, 0.8, color);
    oval(pen, 0.45, 0, 0.46, 0.54, "#0b2230");
    mirrored(pen, () => oval(pen, 0.55, 0.22, 0.13, 0.1, eyes === DARK ? DARK : "#ffffff"));
  },
  slab(pen, color, gait, eyes) {
    mirrored(pen, (side) => {
      box(pen, 0.15 + gait * side * 0.15, 0.62, 0.72, 0.52, "#5d5f72", 0.1);
      box(pen, -0.5, 0.6, 0.7, 0.6, "#484a5b", 0.08);
    });
    box(pen, -0.78, -0.82, 1.3, 1.64, DARK, 0.12);
    box(pen, -0.72, -0.76, 1.18, 1.52, "#7b7e94", 0.1);
    line(pen, "#3a3c4b", 0.05, -0.72, -0.5, -0.5, -0.4, -0.42, -0.76);
    glow(pen, -0.12, 0, 1, color, 0.6);
    line(pen, color, 0.11, -0.52, 0, -0.12, 0.42, 0.28, 0, -0.12, -0.42, -0.52, 0);
    oval(pen, -0.12, 0, 0.11, 0.11, eyes === DARK ? DARK : "#ffffff");
    box(pen, 0.46, -0.28, 0.36, 0.56, "#5d5f72", 0.08);
  },
  bat(pen, color, gait, eyes) {
    const span = 1.65 + gait * 0.25;
    mirrored(pen, () => {
      shape(
        pen,
        color,
        0.3,
        0,
        0.75,
        0.8,
        0.2,
        span,
        -0.1,
        span * 0.7,
        -0.65,
        span * 0.75,
        -0.55,
        0.6,
        -1.15,
        0.45,
        -0.8,
        0,
      );
      line(pen, "#00000077", 0.07, -0.65, span * 0.75, 0.7, 0.8, -0.5, 0.55);
      shape(pen, "#ffffff", 0.85, 0.06, 1.25, 0.15, 0.8, 0.27);
    });
    oval(pen, -0.15, 0, 0.75, 0.36, "#2a0f1c");
    oval(pen, 0.5, 0, 0.42, 0.4, "#f0dfe6");
    shape(pen, DARK, 0.1, -0.36, 0.55, 0, 0.1, 0.36);
    mirrored(pen, () => oval(pen, 0.68, 0.18, 0.09, 0.08, eyes));
  },
  spider(pen, color, gait, eyes) {
    mirrored(pen, (side) => {
      for (const leg of [-1.5, -0.5, 0.5, 1.5]) {
        const swing = gait * side * (Math.abs(leg) > 1 ? 0.18 : -0.18);
        line(pen, color, 0.12, 0.1, 0, leg * 0.55 + swing, 0.85, leg * 0.95 + swing, 1.4 - Math.abs(leg) * 0.25);
      }
    });
    oval(pen, -0.55, 0, 0.65, 0.52, color);
    oval(pen, 0.35, 0, 0.42, 0.36, color);
    mirrored(pen, () => oval(pen, 0.55, 0.15, 0.1, 0.1, eyes));
  },
  star(pen, color, gait, eyes) {
    const tips = Array.from({ length: 12 }, (_, i) => {
      const [r, angle] = [i % 2 ? 0.6 : 1.35, (i * TAU) / 12 + gait * 0.2];
      return [r * Math.cos(angle), r * Math.sin(angle)];
    });
    shape(pen, color, ...tips.flat());
    oval(pen, 0, 0, 0.38, 0.38, DARK);
    oval(pen, 0.1, 0, 0.16, 0.16, eyes);
  },
};

const ORNAMENTS: Record<Look["ornament"], Silhouette> = {
  none() {},
  horns(pen) {
    mirrored(pen, () => {
      shape(pen, DARK, 0.3, 0.2, 0.5, 1.02, 1.62, 0.72, 0.86, 0.58, 0.8, 0.2);
      shape(pen, "#fff1dc", 0.4, 0.27, 0.56, 0.93, 1.45, 0.73, 0.78, 0.63, 0.72, 0.27);
    });
  },
  halo(pen, color, gait) {
    ring(pen, 0.2, 0, 1.25 + gait * 0.06, color, 0.12);
    line(pen, "#ffffff", 0.16, -0.55, 0, -0.05, 0);
    line(pen, "#ffffff", 0.16, -0.3, -0.25, -0.3, 0.25);
  },
  sac(pen, color, gait) {
    glow(pen, -0.7, 0, 1.5, color, 0.6);
    oval(pen, -0.7, 0, 0.75 + gait * 0.05, 0.65 + gait * 0.05, color);
    oval(pen, -0.8, -0.15, 0.3, 0.22, "#ffffffbb");
  },
};

export function drawMonster(pen: Pen, look: Look, gait: number, awake: boolean): void {
  const eyes = awake ? "#ff3b30" : DARK;
  (SILHOUETTES[look.shape] ?? blob)(pen, look.color, gait, eyes);
  ORNAMENTS[look.ornament](pen, look.color, gait, eyes);
}

export function drawSurvivor(pen: Pen, color: string, gait: number): void {
  mirrored(pen, (side) => oval(pen, gait * side * 0.5, 0.34, 0.36, 0.2, "#39404f"));
  oval(pen, -0.08, 0, 0.56, 0.94, DARK);
  oval(pen, -0.08, 0, 0.48, 0.86, color);
  mirrored(pen, () => line(pen, color, 0.3, 0, 0.62, 0.55, 0.48, 0.95, 0.1));
  line(pen, DARK, 0.34, 0.7, 0, 1.6, 0);
  line(pen, "#c3cad6", 0.18, 0.75, 0, 1.58, 0);
  oval(pen, 0.04, 0, 0.48, 0.48, DARK);
  oval(pen, 0.04, 0, 0.4, 0.4, "#f4f6fa");
  ring(pen, 0.04, 0, 0.3, DARK, 0.14, -0.9, 0.29);
}
