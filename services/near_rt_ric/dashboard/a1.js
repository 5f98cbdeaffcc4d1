// A1 policies: whether each is enforced, and a form that drafts one for the operator to edit.

import { Mistake, attempt, formDialog, jsonIn, onPress } from "./actions.js";
import { a1, change, read, ric, withQuery } from "./api.js";
import { setOptions, table } from "./lists.js";
import { findCell, network } from "./network.js";

const PLMN = { mcc: "001", mnc: "01" };
const ENERGY = "ORAN_EnergySaving_3.0.0";
const VRAN = "leanric_VranTargets_1.0.0";
const preference = (operationalPreference) => (cells) => ({ esResources: [{ operationalCells: cells, operationalPreference }] });
const DRAFTS = {
  "Keep cells on": [ENERGY, preference("FORBID")],
  "Sleep cells last": [ENERGY, preference("AVOID")],
  "Save a share of energy": [ENERGY, () => ({ esObjectives: { esPercentage: 10 } })],
  "Set vRAN targets": [VRAN, () => ({ vranTargets: { minBufferMetPct: 95 } })],
};
const policyPath = ({ type, id }) => a1`policytypes/${type}/policies/${id}`;
let edited;

const { fields, open } = formDialog("a1-dialog", async () => {
  const place = edited ?? { type: DRAFTS[fields.draft.value][0], id: fields.identity.value };
  if (!edited) {
    draftedCells(); // a misspelt cell must not leave an earlier draft to be sent
    const exists = (await read(ric`a1-policies`)).some(({ type, id }) => type === place.type && id === place.id);
    if (exists) throw new Mistake(`There is a policy “${place.id}” already.`);
  }
  const path = withQuery(policyPath(place), { notificationDestination: edited?.notification_destination });
  await change("PUT", path, jsonIn(fields.policy, "The policy"));
});

const showPolicies = table(
  "a1",
  policyPath,
  ({ type, id, status, detail }, row) => {
    const state = status.enforceStatus === "ENFORCED" ? "enforced" : "not enforced";
    row.querySelector(".state").dataset.state = state;
    return { name: id, type, state, detail: detail || status.enforceReason };
  },
  { edit, remove: (policy) => confirm(`Delete the A1 policy ${policy.id}?`) && change("DELETE", policyPath(policy)) },
);

export async function refreshA1() {
  showPolicies(await read(ric`a1-policies`));
}

function edit(policy) {
  edited = policy;
  fields.drafting.hidden = fields.drafting.disabled = Boolean(policy);
  if (policy) return open(`Edit ${policy.id}`, { policy: write(policy.policy) });
  open("Add an A1 policy", { cells: network.selected?.name });
  draft();
}

function draftedCells() {
  const typed = fields.cells.value;
  // A name may hold a comma itself.
  const names = network.cells.some(({ name }) => name === typed) ? [typed] : typed.split(",").filter((name) => name.trim());
  return names.length ? [...new Set(names.map(findCell))] : network.cells;
}

function draft() {
  const cells = draftedCells().map(({ nci }) => ({ plmnId: PLMN, cId: { ncI: nci } }));
  const [, statements] = DRAFTS[fields.draft.value];
  fields.policy.value = write({ ...statements(cells), scope: { cellIdList: cells } });
}

/** Indented, but with each cell on one line. */
function write(policy) {
  return JSON.stringify(policy, null, 2).replace(/\{\s+"plmnId": \{[^}]*\},\s+"cId": \{[^}]*\}\s+\}/g, (cell) =>
    JSON.stringify(JSON.parse(cell)),
  );
}

setOptions(fields.draft, Object.keys(DRAFTS));
for (const input of [fields.draft, fields.cells]) input.addEventListener("change", () => attempt(input, draft));
onPress(document.getElementById("add-a1"), () => edit(undefined));
