// The choice of E2 node, and its clock.

import { show, timeOfDay } from "./text.js";

const select = document.getElementById("node");

/** Lists the nodes, and returns the chosen one, if there is any. */
export function chooseNode(nodes) {
  const node = nodes.find(({ id }) => id === select.value) ?? nodes[0];
  const listed = [...select.options].map((option) => option.value);
  if (JSON.stringify(listed) !== JSON.stringify(nodes.map(({ id }) => id))) {
    select.replaceChildren(...nodes.map(({ id }) => new Option(id, id, false, id === node.id)));
  }
  select.hidden = !node;
  const time = node?.time_s;
  const clock = Number.isFinite(time) ? `day ${Math.floor(time / 86400) + 1}, ${timeOfDay(time)} simulated` : "";
  show("clock", [node?.scenario, clock].filter(Boolean).join(" · "));
  return node;
}
