// Refreshes the header and the view that shows, and nothing else.

import { refreshA1 } from "./a1.js";
import { refreshCell } from "./cell.js";
import { refreshHistory } from "./history.js";
import { refreshLog } from "./log.js";
import { refreshMap } from "./map.js";
import { refreshModels } from "./models.js";
import { network, refreshNetwork } from "./network.js";
import { refreshPins } from "./pins.js";
import { poll } from "./poll.js";
import { showSimulator } from "./simulator.js";
import { showConnected, showFailure } from "./status.js";
import { refreshSummary } from "./summary.js";
import { currentView } from "./views.js";
import { refreshXApps } from "./xapps.js";

const PARTS = {
  overview: [refreshSummary, refreshMap, refreshHistory, refreshCell, refreshXApps],
  policies: [refreshPins, refreshA1, refreshModels],
  log: [refreshLog],
};

async function refresh() {
  await refreshNetwork();
  showSimulator();
  await Promise.all(PARTS[currentView()].map((part) => part()));
  showConnected(network.node);
}

poll(() => refresh().catch(showFailure));
