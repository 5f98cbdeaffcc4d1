// One quantity of the controlled network against its baseline, over simulated time.

import { colour, line, painter, roundUp } from "./canvas.js";
import { show, timeOfDay } from "./text.js";

const MARGIN = { left: 62, right: 16, top: 8, bottom: 18 };
const TICKS_MIN = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720];
const LEAST_SPAN_S = 600;

/** Returns a function that shows the key `key` of a node's samples, and `baseline_<key>` beside it. */
export function createChart(id, key, format) {
  const baselineKey = `baseline_${key}`;
  let samples = [];

  const repaint = painter(document.getElementById(`${id}-chart`), (context, width, height) => {
    if (!samples.length) return;
    const start = samples[0].time_s;
    const span = Math.max(samples.at(-1).time_s - start, LEAST_SPAN_S);
    const peak = Math.max(...samples.map((sample) => Math.max(sample[key], sample[baselineKey] ?? 0))) || 1;
    const step = roundUp(peak / 5);
    const top = step * Math.ceil(peak / step);
    const x = (time) => MARGIN.left + ((time - start) / span) * (width - MARGIN.left - MARGIN.right);
    const y = (value) => MARGIN.top + (1 - value / top) * (height - MARGIN.top - MARGIN.bottom);
    const trace = (name) => samples.filter((s) => Number.isFinite(s[name])).map((s) => [x(s.time_s), y(s[name])]);

    context.strokeStyle = colour("line");
    context.fillStyle = colour("muted");
    context.textAlign = "right";
    for (let value = 0; value < top + step / 2; value += step) {
      line(context, [[x(start), y(value)], [x(start + span), y(value)]]);
      context.stroke();
      context.fillText(value ? format(value).replace(".0 ", " ") : "0", MARGIN.left - 6, y(value) + 4);
    }
    context.textAlign = "center";
    const tick = 60 * (TICKS_MIN.find((minutes) => x(start + 60 * minutes) - x(start) >= 56) ?? TICKS_MIN.at(-1));
    for (let time = tick * Math.ceil(start / tick); time <= start + span; time += tick) {
      context.fillText(timeOfDay(time), x(time), height - 2);
    }
    paintTraces(context, trace(key), trace(baselineKey));
  });

  return (history) => {
    samples = history;
    const now = samples.at(-1);
    show(`${id}-own`, now ? `Controlled ${format(now[key])}` : "");
    show(`${id}-baseline`, Number.isFinite(now?.[baselineKey]) ? `Baseline ${format(now[baselineKey])}` : "");
    repaint();
  };
}

function paintTraces(context, own, baseline) {
  context.fillStyle = context.strokeStyle = colour("own");
  if (baseline.length) {
    line(context, [...own, ...baseline.toReversed()]);
    context.globalAlpha = 0.13;
    context.fill();
    context.globalAlpha = 1;
  }
  context.lineJoin = "round";
  context.lineWidth = 2;
  line(context, own);
  context.stroke();
  context.strokeStyle = colour("baseline");
  context.lineWidth = 1.5;
  context.setLineDash([5, 4]);
  line(context, baseline);
  context.stroke();
}
