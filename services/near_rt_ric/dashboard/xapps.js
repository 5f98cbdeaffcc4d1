// Each xApp's state, and the button that starts or stops it.

import { Refusal, change } from "./api.js";
import { setText, show } from "./text.js";

const body = document.getElementById("xapps");
// Rows outlive a refresh, so that their buttons keep the focus.
const rows = new Map();

export function showXApps(xapps) {
  document.getElementById("no-xapps").hidden = xapps.length > 0;
  for (const [name, row] of rows) {
    if (xapps.some((xapp) => xapp.name === name)) continue;
    row.remove();
    rows.delete(name);
  }
  xapps.forEach(showXApp);
  const faulty = xapps.filter((xapp) => xapp.last_error);
  show("xapp-faults", faulty.map((xapp) => `Last error of ${xapp.name}: ${xapp.last_error}`).join("\n"));
}

function showXApp({ name, policy, state, started }) {
  const row = rows.get(name) ?? addRow(name);
  const badge = row.querySelector(".state");
  const button = row.querySelector("button");
  const [action, label] = started ? ["stop", "Stop"] : ["start", "Start"];
  setText(row.cells[1], policy ?? "–");
  setText(badge, state);
  badge.dataset.state = state;
  setText(button, label);
  button.value = action;
  button.ariaLabel = `${label} ${name}`;
}

function addRow(name) {
  const row = document.getElementById("xapp-row").content.firstElementChild.cloneNode(true);
  setText(row.cells[0], name);
  row.querySelector("button").addEventListener("click", (event) => press(event.currentTarget, name));
  rows.set(name, row);
  return body.appendChild(row);
}

async function press(button, name) {
  if (button.ariaDisabled === "true") return;
  const action = button.value;
  button.ariaDisabled = "true";
  show("xapp-error", "");
  try {
    showXApp(await change("POST", "xapps", name, action));
  } catch (error) {
    const refused = `The RIC refused to ${action} ${name}: ${error.message}`;
    show("xapp-error", error instanceof Refusal ? refused : `The RIC did not confirm the ${action} of ${name}.`);
  } finally {
    button.ariaDisabled = "false";
  }
}
