// What the server is, and what it runs.

import { get } from "./http.js";

/** @type {() => Promise<Server>} */
export const getServer = () => get("/server");

/** @type {() => Promise<Agent[]>} */
export const getAgents = async () => (await get("/agents")).agents;

/** @type {() => Promise<Model[]>} */
export const getModels = async () => (await get("/models")).models;

/** @type {() => Promise<Council[]>} */
export const getCouncils = async () => (await get("/councils")).councils;

/** @type {() => Promise<CouncilTrust[]>} */
export const getTrust = async () => (await get("/trust")).councils;

/** @type {() => Promise<Voice>} */
export const getVoice = () => get("/voice");
