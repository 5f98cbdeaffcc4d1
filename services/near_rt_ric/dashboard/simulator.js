// The chosen node's simulator: pause, speed and surges.

import { act, formDialog, numberIn, onPress } from "./actions.js";
import { change, ric } from "./api.js";
import { middleOf } from "./layout.js";
import { setOptions } from "./lists.js";
import { findCell, network } from "./network.js";
import { show } from "./text.js";

const SPEEDS = [1, 10, 50, 200, 1000];
const speed = document.getElementById("speed");
const adjust = (settings) => change("PATCH", ric`nodes/${network.node.id}/simulator`, settings);

const { fields, open } = formDialog("surge-dialog", () => {
  const { x_m, y_m } = fields.cell.value ? findCell(fields.cell.value) : middleOf(network.cells);
  const surge = { radius_m: numberIn(fields.radius), factor: numberIn(fields.factor), duration_s: 60 * numberIn(fields.minutes) };
  return change("POST", ric`nodes/${network.node.id}/surges`, { x_m, y_m, ...surge });
});

export function showSimulator() {
  const { node } = network;
  const isAdjustable = Boolean(node?.speed) && ["running", "paused"].includes(node.state);
  document.getElementById("simulator").hidden = !isAdjustable;
  if (!isAdjustable) return;
  show("pause", node.state === "paused" ? "Resume" : "Pause");
  // Setting the value, even to the same, would move the highlight of an open menu.
  if (speed.ariaDisabled === "true" || speed.value === String(node.speed)) return;
  const offered = [...new Set([...SPEEDS, node.speed])].sort((a, b) => a - b);
  setOptions(speed, offered.map(String), (value) => `${value}×`);
  speed.value = node.speed;
}

onPress(document.getElementById("pause"), () => adjust({ paused: network.node.state !== "paused" }));
speed.addEventListener("change", () => act(speed, () => adjust({ speed: numberIn(speed) })));
document.getElementById("surge").addEventListener("click", () => open("Add a surge", { cell: network.selected?.name }));
