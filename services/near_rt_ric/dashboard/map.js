// The map of cells, and the one that is selected by pointer or keyboard.

import { colour, line, painter, roundUp } from "./canvas.js";
import { layOut, sliceAt } from "./layout.js";
import { quantity, show, watts } from "./text.js";

const HINT = "A disc is a site, and each slice a cell. Point at one, or use the arrow keys.";
const KEY_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 20, PageUp: -20 };
const canvas = document.getElementById("map");
let cells = [];
let slices = [];
let selectedNci = null;

const repaint = painter(canvas, (context, width, height) => {
  slices = [];
  if (!cells.length) return;
  const layout = layOut(cells, width, height);
  slices = layout.slices;
  paintGrid(context, width, height, layout.scale);

  // Small paths, one style at a time: a single path of a thousand slices is far slower to fill.
  const awake = slices.filter(({ cell }) => cell.on);
  const paint = (some, how, name, size = () => 1) => {
    context.fillStyle = context.strokeStyle = colour(name);
    for (const slice of some) {
      outline(context, slice, size(slice.cell));
      context[how]();
    }
  };
  paint(slices.filter(({ cell }) => cell.on === false), "stroke", "asleep");
  paint(slices.filter(({ cell }) => cell.on === null), "stroke", "warning");
  paint(awake, "fill", "awake");
  paint(awake, "fill", "own", (cell) => Math.sqrt(Math.min(cell.prb_dl_pct ?? 0, 100) / 100));
  paint(awake, "stroke", "own");
  context.lineWidth = 2;
  paint(slices.filter(({ cell }) => cell.nci === selectedNci), "stroke", "text", () => 1.25);
});

export function showCells(latest) {
  cells = latest;
  const selected = cells.find((cell) => cell.nci === selectedNci);
  show("cell", selected ? describe(selected) : cells.length ? HINT : "");
  repaint();
}

function outline(context, { x, y, radius, from, to }, size) {
  context.beginPath();
  if (to - from < 6) context.moveTo(x, y);
  context.arc(x, y, radius * size, from, to);
  context.closePath();
}

function paintGrid(context, width, height, scale) {
  const metres = roundUp(60 / scale);
  const pixels = metres * scale;
  context.strokeStyle = colour("line");
  context.globalAlpha = 0.5;
  for (let at = 0.5; at < Math.max(width, height); at += pixels) {
    for (const ends of [[[at, 0], [at, height]], [[0, height - at], [width, height - at]]]) {
      line(context, ends);
      context.stroke();
    }
  }
  context.globalAlpha = 1;
  context.fillStyle = context.strokeStyle = colour("muted");
  line(context, [[0.5, height - 6], [0.5, height - 0.5], [pixels, height - 0.5], [pixels, height - 6]]);
  context.stroke();
  context.fillText(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, 6, height - 5);
}

function describe(cell) {
  return [
    `${cell.name} is ${cell.on === null ? "not reported" : cell.on ? "awake" : "asleep"}`,
    `NCI ${cell.nci}`,
    quantity(cell.frequency_ghz, 2, " GHz"),
    quantity(cell.prb_dl_pct, 0, "% load"),
    quantity(cell.ues, 0, cell.ues === 1 ? " UE" : " UEs"),
    watts(cell.power_w),
    cell.cpu_share === null ? "no CPU quota" : `CPU share ${quantity(cell.cpu_share, 2, " cores")}`,
    cell.max_mcs === null ? "no MCS cap" : `max MCS ${cell.max_mcs}`,
  ].join(" · ");
}

function select(cell) {
  if (!cell || cell.nci === selectedNci) return;
  selectedNci = cell.nci;
  show("cell-spoken", describe(cell));
  showCells(cells);
}

for (const type of ["pointermove", "pointerdown"]) {
  canvas.addEventListener(type, (event) => select(sliceAt(slices, event.offsetX, event.offsetY)?.cell));
}
canvas.addEventListener("keydown", (event) => {
  const step = KEY_STEPS[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const index = cells.findIndex((cell) => cell.nci === selectedNci);
  select(cells.at(index < 0 ? 0 : (index + step) % cells.length));
});
