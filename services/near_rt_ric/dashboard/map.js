// The map of cells and users: pointing, selecting, zooming and panning.

import { attempt } from "./actions.js";
import { read, ric } from "./api.js";
import { painter } from "./canvas.js";
import { describeCell } from "./cell.js";
import { paintCells, paintGrid, paintSurges, paintUsers } from "./drawing.js";
import { layOut, middleOf, sliceAt } from "./layout.js";
import { findCell, network, select } from "./network.js";
import { show } from "./text.js";

const HINT = "A disc is a site, and each slice a cell. Click one, or use the arrow keys.";
const KEY_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 20, PageUp: -20 };
const KEY_ZOOMS = { "+": 2, "=": 2, "-": 0.5 };
const WHOLE = { zoom: 1, centre: null };
const MAX_ZOOM = 256;
const DRAG_PX = 5;
const NO_UES = { cell: [] };

const canvas = document.getElementById("map");
const view = { ...WHOLE };
let layout = { slices: [] };
let ues = NO_UES;
let shownNode, pointedId, drag;

const repaint = painter(canvas, (context, width, height) => {
  layout = { slices: [] };
  if (!network.cells.length) return;
  layout = layOut(network.cells, width, height, view);
  paintGrid(context, width, height, layout.scale);
  paintSurges(context, layout, network.node.surges);
  paintUsers(context, layout, ues, selectedSlice());
  paintCells(context, layout.slices, selectedSlice());
});

export async function refreshMap() {
  const id = network.node?.id;
  ues = id ? await read(ric`nodes/${id}/ues`) : NO_UES;
  if (id !== shownNode) zoom(0);
  shownNode = id;
  showPointed();
  repaint();
}

function selectedSlice() {
  return layout.slices.find(({ cell }) => cell.id === network.selected?.id);
}

function showPointed() {
  const cell = network.cells[pointedId];
  show("pointed", cell ? `${cell.name}: ${describeCell(cell)}` : network.cells.length ? HINT : "");
}

function pan(right, down) {
  if (view.zoom === 1 || !layout.scale) return;
  const { x_m, y_m } = view.centre ?? middleOf(network.cells);
  view.centre = { x_m: x_m - right / layout.scale, y_m: y_m + down / layout.scale };
  repaint();
}

function centreOnSelection() {
  const cell = network.selected;
  if (cell && view.zoom > 1) view.centre = { x_m: cell.x_m, y_m: cell.y_m };
}

function zoom(factor) {
  view.zoom = Math.min(view.zoom * factor, MAX_ZOOM);
  if (view.zoom <= 1) Object.assign(view, WHOLE);
  canvas.classList.toggle("zoomed", view.zoom > 1);
  centreOnSelection();
  repaint();
}

canvas.addEventListener("pointerdown", (event) => {
  drag = { x: event.clientX, y: event.clientY, moved: false };
});
canvas.addEventListener("pointermove", (event) => {
  if (event.buttons && drag) {
    const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
    if (!drag.moved && Math.hypot(right, down) < DRAG_PX) return;
    drag = { x: event.clientX, y: event.clientY, moved: true };
    return pan(right, down);
  }
  pointedId = sliceAt(layout.slices, event.offsetX, event.offsetY)?.cell.id;
  showPointed();
});
canvas.addEventListener("pointerleave", () => {
  pointedId = undefined;
  showPointed();
});
canvas.addEventListener("click", (event) => {
  if (!drag?.moved) select(sliceAt(layout.slices, event.offsetX, event.offsetY)?.cell);
});
canvas.addEventListener("keydown", (event) => {
  if (event.altKey || event.metaKey || event.ctrlKey) return;
  const step = KEY_STEPS[event.key];
  if (event.key === "Escape") select(undefined);
  if (KEY_ZOOMS[event.key]) zoom(KEY_ZOOMS[event.key]);
  if (!step) return;
  event.preventDefault();
  select(network.cells.at(network.selected ? (network.selected.id + step) % network.cells.length : 0));
  centreOnSelection();
});
document.getElementById("zoom-in").addEventListener("click", () => zoom(2));
document.getElementById("zoom-out").addEventListener("click", () => zoom(0.5));
document.getElementById("find").addEventListener("change", ({ target }) =>
  attempt(target, () => {
    if (!target.value) return;
    select(findCell(target.value));
    centreOnSelection();
    target.value = "";
  }),
);
addEventListener("cellselect", repaint);
