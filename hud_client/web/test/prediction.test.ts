import assert from "node:assert/strict";
import { test } from "node:test";
import vectors from "../../../tests/protocol/movement_vectors.json";
import { distance, type Point } from "../src/lib/game";
import { move } from "../src/lib/movement";
import { Prediction } from "../src/lib/prediction";

const point = ([x = 0, y = 0]: number[]): Point => ({ x, y });

test("movement matches the vectors that the server passes", () => {
  for (const { what, at, step, end } of vectors.cases) {
    assert.ok(distance(move(vectors.floor, point(at), point(step)), point(end)) < 1e-9, what);
  }
});

test("at 100 ms of latency the player moves at once, never jumps, and ends where the server says", () => {
  const [stepS, speed, oneWaySteps] = [0.005, 6, 10];
  const prediction = new Prediction(vectors.floor);
  const ways = [
    [0, 0],
    [1, 0],
    [0, 1],
    [-1, 0],
    [0, -1],
    [0, 0],
  ].map(point);
  const server = { x: 7, y: 12, seq: 0, held_s: 0, speed_mps: speed };
  const [inputs, views] = [new Map<number, { seq: number; way: Point }>(), new Map<number, typeof server>()];
  let [held, shown] = [point([]), point([7, 12])];
  for (let step = 1; step < 100 * ways.length; step++) {
    const [nowS, way] = [step * stepS, ways[Math.floor(step / 100)] ?? point([])];
    Object.assign(server, move(vectors.floor, server, { x: held.x * speed * stepS, y: held.y * speed * stepS }));
    server.held_s += stepS;
    if (step % 10 === 0) {
      prediction.sent(step, way, nowS);
      inputs.set(step + oneWaySteps + (step % 30) / 10, { seq: step, way });
    }
    const [input, view] = [inputs.get(step), views.get(step)];
    if (input) [held, server.seq, server.held_s] = [input.way, input.seq, 0];
    if (step % 10 === 3) views.set(step + oneWaySteps, { ...server });
    if (view) prediction.reconcile(view, nowS);
    const at = prediction.position(nowS);
    if (step > 50) assert.ok(distance(at, shown) < speed * stepS * 1.2, `a jump at step ${step}`);
    if (step === 105) assert.ok(at.x > 7.1 && server.x === 7, "the first step waited for the server");
    shown = at;
  }
  assert.ok(distance(shown, server) < 0.02);
  assert.ok(Math.abs(prediction.pingS - 0.105) < 0.01);
});
