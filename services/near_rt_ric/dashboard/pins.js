// The operator's pins: the list of them, and the form that sets one.

import { Mistake, formDialog, numberIn } from "./actions.js";
import { change, read, ric } from "./api.js";
import { table } from "./lists.js";
import { cellName } from "./network.js";
import { cores, wallTime } from "./text.js";

const pinPath = ({ node, cell }) => ric`nodes/${node}/cells/${cell}/pin`;
let edited;

const { fields, open } = formDialog("pin-dialog", () => {
  const held = { on: fields.on.checked || null, cpu_share: numberIn(fields.cpu_share), max_mcs: numberIn(fields.max_mcs) };
  if (Object.values(held).every((value) => value === null)) throw new Mistake("Hold the cell on, or fix its share or its cap.");
  const minutes = numberIn(fields.minutes);
  return change("PUT", pinPath(edited), { ...held, reason: fields.reason.value, expires_in_s: minutes && 60 * minutes });
});

const showPins = table(
  "pins",
  ({ node, cell }) => `${node}/${cell}`,
  (pin) => ({ name: cellName(pin), held: describePin(pin), reason: pin.reason, expiry: describeExpiry(pin) }),
  { edit: editPin, remove: unpin },
);

export async function refreshPins() {
  showPins(await read(ric`pins`));
}

export async function editPin(place) {
  const pin = (await read(ric`pins`)).find(({ node, cell }) => node === place.node && cell === place.cell);
  edited = place;
  open(`Pin ${cellName(place)}`, {
    on: pin ? Boolean(pin.on) : true,
    cpu_share: pin?.cpu_share,
    max_mcs: pin?.max_mcs,
    reason: pin?.reason,
    minutes: pin?.expires_at && Math.max(Math.ceil((new Date(pin.expires_at) - Date.now()) / 60000), 1),
  });
}

export function unpin(place) {
  return change("DELETE", pinPath(place));
}

export function describePin({ on, cpu_share, max_mcs }) {
  const parts = [on && "on", cpu_share !== null && `CPU share ${cores(cpu_share)}`, max_mcs !== null && `max MCS ${max_mcs}`];
  return parts.filter(Boolean).join(", ");
}

export function describeExpiry({ expires_at }) {
  return expires_at ? `until ${wallTime(expires_at)}` : "no expiry";
}
