// The savings so far, and whether they count.

import { read, ric } from "./api.js";
import { quantity, setText, show } from "./text.js";

const VERDICTS = new Map([
  [true, ["Equal", "so the savings count", "good"]],
  [false, ["Degraded", "so the savings do not count", "doubtful"]],
  [null, ["–", "no baseline", ""]],
]);

export async function refreshSummary() {
  const answer = await read(ric`summary`);
  const summary = answer.simulated_s ? answer : null;
  const baseline = summary?.baseline;
  const [verdict, meaning, tone] = VERDICTS.get(summary?.equal_service ?? null);
  const against = (key, unit) =>
    quantity(summary?.[key], 1, unit) + (baseline ? `, baseline ${quantity(baseline[key], 1)}` : "");
  const tile = (id, figure, detail, look = "") => {
    show(id, figure);
    show(`${id}-detail`, summary ? detail : "no reports yet");
    document.getElementById(id).className = `figure ${look}`;
  };

  tile("energy", quantity(summary?.energy_saved_pct, 1, "%"), against("energy_kwh", " kWh"), tone);
  tile("cpu", quantity(summary?.cpu_saved_pct, 1, "%"), against("cpu_core_hours", " core-h"), tone);
  tile(
    "asleep",
    summary ? `${quantity(summary.cells_off_final, 0)} of ${quantity(summary.cells, 0)}` : "–",
    `${quantity(summary?.cells_off_mean, 1)} on average, ${quantity(summary?.switches, 0)} switches`,
  );
  tile("verdict", verdict, meaning, tone);
  for (const row of document.getElementById("service").rows) {
    setText(row.cells[1], quantity(summary?.[row.dataset.key], 2, "%"));
    setText(row.cells[2], quantity(baseline?.[row.dataset.key], 2, "%"));
  }
}
