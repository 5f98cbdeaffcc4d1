// The chosen node, its cells, and the one that is selected.

import { Mistake } from "./actions.js";
import { read, ric } from "./api.js";
import { setOptions } from "./lists.js";
import { refreshNow } from "./poll.js";
import { show, simulatedTime } from "./text.js";

const chooser = document.getElementById("node");
export const network = { nodes: [], node: undefined, cells: [], selected: undefined };

export async function refreshNetwork() {
  const nodes = await read(ric`nodes`);
  setOptions(chooser, nodes.map(({ id }) => id));
  const node = nodes.find(({ id }) => id === chooser.value);
  const cells = node ? await read(ric`nodes/${node.id}/cells`) : [];
  Object.assign(network, { nodes, node, cells, selected: cells.find(({ nci }) => nci === network.selected?.nci) });
  chooser.hidden = nodes.length < 2;
  show("clock", node ? `${node.scenario} · ${simulatedTime(node.time_s)}` : "");
  setOptions(document.getElementById("cell-names"), cells.map(({ name }) => name), () => "");
}

export function select(cell) {
  network.selected = cell;
  dispatchEvent(new Event("cellselect"));
  refreshNow();
}

/** By its name, or else its id or NCI. */
export function findCell(typed) {
  const text = typed.trim();
  const cell =
    network.cells.find(({ name }) => name === typed) ??
    network.cells.find(({ name }) => name.toLowerCase() === text.toLowerCase()) ??
    network.cells.find(({ id, nci }) => text === String(id) || text === String(nci));
  if (!cell) throw new Mistake(`${network.node?.id ?? "The RIC"} has no cell “${text}”.`);
  return cell;
}

/** Of a pin or a control. Names are known only for the chosen node. */
export function cellName({ node, cell }) {
  return (node === network.node?.id && network.cells[cell]?.name) || `${node}, cell ${cell}`;
}

chooser.addEventListener("change", refreshNow);
