// The last simulated day of each node, as this page has seen it.

const SPAN_S = 86400;
const MAX_SAMPLES = 1500;
const histories = new Map();

export function historyOf(id) {
  return histories.get(id) ?? [];
}

export function record(node) {
  if (!Number.isFinite(node.power_w)) return;
  let samples = historyOf(node.id);
  const last = samples.at(-1);
  if (node.time_s === last?.time_s) return;
  // A clock that runs backwards belongs to a node that has started again.
  samples = node.time_s < last?.time_s ? [] : samples.filter((sample) => sample.time_s >= node.time_s - SPAN_S);
  if (samples.length >= MAX_SAMPLES) samples.shift();
  histories.set(node.id, [...samples, node]);
}
