// How a row of the control log reads.

import { cores } from "./text.js";

export function describeAction({ action, value }) {
  const wordings = {
    handover: `take UE ${value}`,
    "cpu-share": `CPU share ${cores(value)}`,
    "max-mcs": `max MCS ${value}`,
    "lift-cpu-share": "lift the CPU quota",
    "lift-max-mcs": "lift the MCS cap",
  };
  return wordings[action] ?? action;
}
