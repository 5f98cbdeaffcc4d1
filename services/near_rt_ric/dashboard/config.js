// The form for an xApp's policy, settings and model.

import { Mistake, formDialog } from "./actions.js";
import { change, read, ric } from "./api.js";
import { setOptions } from "./lists.js";
import { onModelFile } from "./models.js";
import { showSettings } from "./settings.js";

let name, config, policies, changedSettings;

// Only what was changed is sent, so that another operator's changes meanwhile stand.
const { fields, open } = formDialog("config-dialog", async () => {
  const policy = fields.policy.value;
  const settings = changedSettings();
  const model = (chosen().takes_model && fields.model.value) || null;
  const isSame = policy === config.policy && model === config.model;
  if (isSame && !Object.keys(settings).length) return;
  await change("PATCH", ric`xapps/${name}/config`, { policy, settings, ...(!isSame && { model }) });
});

export async function configure(xapp) {
  [config, policies] = await Promise.all([
    read(ric`xapps/${xapp.name}/config`),
    read(ric`xapps/${xapp.name}/policies`),
    listModels(),
  ]);
  name = xapp.name;
  if (!policies.length) throw new Mistake(`${name} has not registered its policies since the RIC started.`);
  setOptions(fields.policy, policies.map((policy) => policy.name));
  open(`Configure ${name}`, { policy: config.policy });
  showPolicy();
}

function chosen() {
  return policies.find((policy) => policy.name === fields.policy.value);
}

function showPolicy() {
  const isRunning = fields.policy.value === config.policy;
  document.getElementById("model-choice").hidden = !chosen().takes_model;
  fields.model.value = (isRunning && config.model) || "";
  changedSettings = showSettings(document.getElementById("settings"), chosen().schema, isRunning ? config.settings : {});
}

async function listModels() {
  const models = await read(ric`models`);
  setOptions(fields.model, ["", ...models.map((model) => model.name)], (model) => model || "The policy's own");
}

fields.policy.addEventListener("change", showPolicy);
onModelFile(document.getElementById("upload-choice"), async (model) => {
  await listModels();
  fields.model.value = model;
});
