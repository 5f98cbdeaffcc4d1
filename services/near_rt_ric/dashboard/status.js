// Says whether what the page shows is current, and if not, why.

import { Refusal } from "./api.js";
import { show } from "./text.js";
import { askForToken } from "./token.js";

const tokenButton = document.getElementById("enter-token");
let lastAnswer = null;
tokenButton.addEventListener("click", askForToken);

export function showConnected(node) {
  lastAnswer = new Date();
  if (!node) return set("waiting", "No E2 node", "The RIC is up, and waiting for an E2 node.");
  if (node.state === "offline") return set("waiting", "Node offline", `${node.id} is offline. These are its last figures.`);
  set("live", { finished: "Run finished", paused: "Paused" }[node.state] ?? "Live", "");
}

export function showFailure(error) {
  if (error.status === 401) {
    if (tokenButton.hidden) askForToken();
    return set("locked", "Locked", "The RIC shows nothing without its token.");
  }
  const cause = error instanceof Refusal ? `The RIC answered with an error: ${error.message}.` : "The RIC does not answer.";
  const age = lastAnswer ? ` These figures are from ${lastAnswer.toLocaleTimeString()}.` : "";
  set("lost", "Connection lost", `${cause}${age} Trying again.`);
}

function set(state, label, notice) {
  show("connection", label);
  show("notice", notice);
  document.getElementById("connection").dataset.state = state;
  document.getElementById("notice").hidden = !notice;
  document.querySelector("main").dataset.state = state;
  tokenButton.hidden = state !== "locked";
}
