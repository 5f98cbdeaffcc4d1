// Polls the RIC, and hands each answer to the part of the page that shows it.

import { read } from "./api.js";
import { createChart } from "./chart.js";
import { historyOf, record } from "./history.js";
import { showCells } from "./map.js";
import { chooseNode } from "./nodes.js";
import { showConnected, showFailure } from "./status.js";
import { showSummary } from "./summary.js";
import { quantity, watts } from "./text.js";
import { showXApps } from "./xapps.js";

const PERIOD_MS = 1000;
const charts = [
  createChart("power", "power_w", watts),
  createChart("cores", "cpu_cores", (cores) => quantity(cores, 1, " cores")),
];

async function refresh() {
  const [xapps, nodes, summary] = await Promise.all([read("xapps"), read("nodes"), read("summary")]);
  showXApps(xapps);
  showSummary(summary.simulated_s ? summary : null);
  nodes.forEach(record);
  const node = chooseNode(nodes);
  showCells(node ? await read("nodes", node.id, "cells") : []);
  for (const showChart of charts) showChart(historyOf(node?.id));
  showConnected(node);
}

for (;;) {
  await refresh().catch(showFailure);
  await new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
}
