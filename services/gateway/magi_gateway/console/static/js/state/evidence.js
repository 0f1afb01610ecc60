// What a council could be calibrated on, without a sheet.

import { getCouncils, getTrust } from "../api/catalogue.js";
import { getHistory, getPrecedents } from "../api/councils.js";
import { may } from "./me.js";

/** @param {string} council @returns {Promise<Evidence>} */
export async function getEvidence(council) {
  const [all, assessed] = await Promise.all([getCouncils(), getTrust()]);
  const trust = assessed.find((one) => one.council === council);
  const decides = all.find(({ name }) => name === council)?.precedents?.decide;
  const [precedents, history] = await Promise.all([
    // Without the recorder, the labels are still there to go by.
    decides ? getPrecedents(council, { limit: "1" }).catch(() => null) : null,
    trust && may("admin") ? getHistory(council) : null,
  ]);
  const since = Date.parse(trust?.policy?.created ?? "") || 0;
  const inForce = history?.versions.find(({ number }) => number === history.in_force);
  const edited = inForce !== undefined && Date.parse(inForce.created) > since;
  return {
    council,
    trust,
    labels: trust?.labels ?? 0,
    sampled: trust?.sampled_labels ?? 0,
    usable: trust?.usable_labels ?? 0,
    precedents: precedents?.total ?? 0,
    outdated: trust?.state === "void" || edited,
  };
}
