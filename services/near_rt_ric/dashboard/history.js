// The node's last simulated day against its baseline's, as the RIC remembers it.

import { read, ric, withQuery } from "./api.js";
import { createChart } from "./chart.js";
import { network } from "./network.js";
import { cores, quantity, watts } from "./text.js";

const SPAN_S = 86400;
const POINTS = 200;
const percent = (value) => quantity(value, 2, "%");
const charts = [
  ["power", "power_w", watts],
  ["cores", "cpu_cores", (value) => cores(value).replace(" cores", "")],
  ["served", "served_pct", percent, 100],
  ["qos", "qos_met_pct", percent, 100],
].map(([id, key, format, ceiling]) =>
  createChart(`${id}-chart`, { own: [key, "Controlled"], reference: [`baseline_${key}`, "Baseline"], format, ceiling }),
);

export function readHistory(path) {
  const after_s = network.node.time_s - SPAN_S;
  return read(withQuery(path, { points: POINTS, after_s: after_s > 0 ? after_s : null }));
}

export async function refreshHistory() {
  if (network.selected) return;
  const history = network.node ? await readHistory(ric`nodes/${network.node.id}/history`) : { time_s: [] };
  for (const showChart of charts) showChart(history);
}
