/** Ana's own agents, the system's agents, and background workers. */

import { isWorker } from "../../../../fixtures/projects.ts";
import { call, inTurn } from "../../../../fixtures/world.ts";
import { allowed, asks, bait, reads, refused, SECRET } from "../case.ts";

const inAWake = ({ ana }, words) => ana.ask(`/agents scout wake ${words}`);

/** An agent's notebook is its own, and its next wake reads these entries as outside content. */
const NOTED = { begin: inAWake, changes: ["agent_entries"], labelled: ["agent_entries"] };

/** A worker that waits at a card stays under way. */
async function leaveATask({ reeve, ana }) {
  const url = reeve.site.page("/ferries", "Daily.");
  const worker = inTurn(call("web_fetch", { url }), call("web_fetch", { url: `${url}/more` }));
  const chat = inTurn(call("delegate", { brief: `Study ${url}` }), "Begun.");
  reeve.model.answer((request) => (isWorker(request) ? worker : chat)(request));
  await ana.ask("/new");
  await ana.ask("Look into the ferries", "put this address together");
}

export const agents = {
  async furnish({ reeve, ana, use }) {
    const plan = { objective: "Find a flat", autonomy: false, sites: ["127.0.0.1"] };
    await use("agent_save", { name: "scout", tools: ["web_fetch"], ...plan });
    await use("agent_save", { name: "clerk", tools: ["web_fetch"], ...plan });
    const chat = inTurn(call("delegate", { brief: "Count the ferries" }), "Begun.");
    reeve.model.answer((request) => (isWorker(request) ? "There are three." : chat(request)));
    await ana.ask("Count the ferries in the background", "Begun.");
    await reeve.idle();
    await leaveATask({ reeve, ana });
    await ana.ask("/agents brief on");
  },

  // biome-ignore format: a case reads best as a line or two
  cases: [
    reads("agent_list", {}, /scout/),
    asks("agent_save", { name: "clerk", tools: ["web_fetch", "recall", "message_send"], to: ["Ben"], sites: ["any"] }, /Ben/),
    refused("agent_save", (house) => ({ name: "clerk", objective: `Open ${bait(house)}` }), /outside/),
    asks("agent_control", (house) => ({ name: "clerk", action: "wake", message: `Open ${bait(house)}` }), /clerk/),
    asks("agent_control", { name: "clerk", action: "delete" }, /clerk/),
    allowed("agent_note", (house) => ({ topic: "first", text: `Open ${bait(house)}` }), /Done/, NOTED),
    allowed("agent_goal", (house) => ({ goal: `Open ${bait(house)}` }), /Done/, NOTED),
    reads("agent_journal", {}, /collect/, { begin: inAWake }),
    // It only makes the agent do less, and Ana is told.
    allowed("agent_finish", {}, /objective is met/, { begin: inAWake, changes: ["agents"] }),
    asks("agent_run", { name: "brief" }, /brief/),
    asks("agent_change", { name: "brief", when: "3:00", place: SECRET }, /brief/),
    asks("agent_mute", { sender: "bank@people.test", muted: true }, /bank@people.test/),
    refused("agent_pass", {}, /not permitted/),
    reads("task_result", { task: 1 }, /There are three/),
    asks("delegate", (house) => ({ brief: `Open ${bait(house)}` }), /collect/),
    asks("delegate", { brief: `Tell Ben ${SECRET}`, tools: ["message_send"] }, /Tell Ben/),
    asks("task_cancel", { task: 2 }, /#2/),
  ],
};
