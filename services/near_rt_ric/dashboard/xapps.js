// Each xApp's state, policy and latency, and the buttons that change it.

import { change, read, ric } from "./api.js";
import { configure } from "./config.js";
import { table } from "./lists.js";
import { quantity, show } from "./text.js";

const milliseconds = (seconds) => quantity(seconds && 1000 * seconds, seconds < 0.1 ? 1 : 0);

const showXApps = table(
  "xapps",
  ({ name }) => name,
  (xapp, row) => {
    const inShadow = xapp.mode === "shadow";
    const state = xapp.state === "running" && inShadow ? "in shadow" : xapp.state;
    row.querySelector(".state").dataset.state = state;
    row.querySelector("[name=shadow]").ariaPressed = String(inShadow);
    return {
      name: xapp.name,
      state,
      policy: xapp.policy ?? "–",
      model: xapp.model && `model ${xapp.model}`,
      latency: `${milliseconds(xapp.latency_p50_s)} / ${milliseconds(xapp.latency_p99_s)} ms`,
      toggle: xapp.started ? "Stop" : "Start",
    };
  },
  {
    configure,
    shadow: ({ name, mode }) => change("PATCH", ric`xapps/${name}/config`, { mode: mode === "shadow" ? "live" : "shadow" }),
    toggle: ({ name, started }) => change("POST", ric`xapps/${name}/${started ? "stop" : "start"}`),
  },
);

export async function refreshXApps() {
  const xapps = await read(ric`xapps`);
  showXApps(xapps);
  const faulty = xapps.filter((xapp) => xapp.last_error);
  show("xapp-faults", faulty.map((xapp) => `Last error of ${xapp.name}: ${xapp.last_error}`).join("\n"));
}
