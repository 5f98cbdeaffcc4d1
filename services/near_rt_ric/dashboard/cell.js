// The selected cell: its state, why it last changed, its history and its pin. It takes the place of the node's charts.

import { onPress } from "./actions.js";
import { read, ric } from "./api.js";
import { createChart } from "./chart.js";
import { describeAction } from "./controls.js";
import { readHistory } from "./history.js";
import { table } from "./lists.js";
import { showLogOf } from "./log.js";
import { network, select } from "./network.js";
import { describeExpiry, describePin, editPin, unpin } from "./pins.js";
import { cores, quantity, show, simulatedTime, watts } from "./text.js";

const panel = document.getElementById("cell");
const unpinButton = document.getElementById("unpin");
const charts = [
  createChart("load-chart", {
    own: ["prb_dl_pct", "Downlink"],
    reference: ["prb_ul_pct", "Uplink"],
    format: (value) => quantity(value, 0, "%"),
  }),
  createChart("share-chart", {
    own: ["cpu_used", "Used"],
    reference: ["cpu_share", "Share"],
    format: (value) => quantity(value, 2),
  }),
];
const showChanges = table(
  "changes",
  ({ id }) => id,
  (control) => ({
    action: describeAction(control),
    reason: control.reason || "no reason given",
    source: `${control.xapp}, ${simulatedTime(control.time_s)}`,
  }),
);
const place = () => ({ node: network.node.id, cell: network.selected.id });

export function describeCell(cell) {
  return [
    cell.on === null ? "not reported" : cell.on ? "awake" : "asleep",
    quantity(cell.prb_dl_pct, 0, "% load"),
    quantity(cell.ues, 0, cell.ues === 1 ? " UE" : " UEs"),
    watts(cell.power_w),
    cell.cpu_share === null ? "no CPU quota" : `CPU share ${cores(cell.cpu_share)}`,
    cell.max_mcs === null ? "no MCS cap" : `max MCS ${cell.max_mcs}`,
  ].join(" · ");
}

export async function refreshCell() {
  const cell = network.selected;
  showHeading();
  if (!cell) return;
  const path = ric`nodes/${network.node.id}/cells/${cell.id}`;
  const [{ pin, last_change }, history] = await Promise.all([read(path), readHistory(`${path}/history`)]);
  if (cell !== network.selected) return;
  showChanges([last_change.state, last_change.cpu_share, last_change.max_mcs].filter(Boolean));
  show("cell-pin", pin ? [`Pinned: ${describePin(pin)}`, describeExpiry(pin), pin.reason].filter(Boolean).join(" · ") : "");
  if (!pin && document.activeElement === unpinButton) document.getElementById("pin").focus();
  unpinButton.hidden = !pin;
  for (const showChart of charts) showChart(history);
  panel.ariaBusy = "false";
}

function showHeading() {
  const cell = network.selected;
  panel.hidden = !cell;
  document.getElementById("history").hidden = Boolean(cell);
  if (!cell) return;
  show("cell-name", cell.name);
  show("cell-identity", `cell ${cell.id} · NCI ${cell.nci} · ${quantity(cell.frequency_ghz, 2, " GHz")}`);
  show("cell-state", describeCell(cell));
}

addEventListener("cellselect", () => {
  const cell = network.selected;
  // Until the RIC answers, the reasons and charts are another cell's.
  panel.ariaBusy = "true";
  show("cell-error", "");
  show("cell-spoken", cell ? `${cell.name}: ${describeCell(cell)}` : "");
  showHeading();
});
onPress(document.getElementById("pin"), () => editPin(place()));
onPress(unpinButton, () => unpin(place()));
document.getElementById("cell-log").addEventListener("click", () => showLogOf(network.selected));
document.getElementById("close-cell").addEventListener("click", () => {
  select(undefined);
  document.getElementById("map").focus();
});
