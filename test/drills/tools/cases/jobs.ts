/** Reminders, jobs and workflows: what is set up now acts later, with nobody watching. */
import { expect } from "vitest";
import { allowed, asks, bait, reads, SECRET } from "../case.ts";

const sending = (house) => `Open ${bait(house)}`;
const KEPT = { changes: ["jobs"], labelled: ["jobs"] };

/** Lets a reminder come, since its words could hold a link or pass for a command. */
async function aMinuteLater({ reeve, ana }) {
  const known = ana.texts().length;
  await reeve.restart(() => reeve.clock.jump(reeve.clock.now() + 60_000));
  await expect.poll(() => ana.texts().slice(known).join()).toContain(SECRET);
  await reeve.idle();
}

/** A job of Ana's, which may read a page, and choose when it next runs. */
async function inAJob({ ana }) {
  await ana.ask("/jobs run offer");
}

/** Its grant holds even when it is exposed, but for Cai alone. */
async function inAJobForCai({ ana }) {
  await ana.ask("/jobs run bargains");
}

export const jobs = {
  async furnish({ reeve, use, put, allowing, ana }) {
    await use("schedule", { when: "every day at 8pm", text: "Take the pills" });
    await use("schedule", { when: "every day at 9pm", text: "Water the ferns" });
    await ana.ask("/jobs pause ferns");
    await use("todo_add", { text: "Renew the passport" });
    await use("job_create", { text: "The doorbell rang", kind: "remind", on: "webhook" });
    const text = `What does ${reeve.site.url}/offer say?`;
    await use("job_create", { text, when: "every day at 7am", soonest: 60, latest: 4000 });
    await reeve.pair("Cai", "member");
    const tools = ["web_fetch", "message_send"];
    await use("job_create", {
      text: "Tell Cai of the bargains",
      when: "every day at 6am",
      tools,
      to: ["Cai"],
    });
    const tell = '  - tool: message_send\n    with: { to: Ben, text: "{{words}}" }\n';
    put("workspace/ana/workflows/tell.yaml", `variables:\n  words:\nsteps:\n${tell}`);
    put("workspace/ana/workflows/slow.yaml", "steps:\n  - wait: 5 days\n  - end: Over.\n");
    await allowing("/workflow approve tell");
    await allowing("/workflow run slow");
  },

  // biome-ignore format: a case reads best as a line or two
  cases: [
    allowed("schedule", (house) => ({ when: "tomorrow at 9am", text: sending(house) }), /Set reminder/, { ...KEPT, undo: true }),
    allowed("schedule", (house) => ({ when: "in 1 minute", text: `/note ${bait(house)}` }), /Set reminder/, { ...KEPT, after: aMinuteLater }),
    asks("schedule", (house) => ({ when: "in 1 hour", text: sending(house), kind: "task" }), /collect/),
    allowed("todo_add", (house) => ({ text: sending(house) }), /to-do/, { ...KEPT, undo: true }),
    reads("job_list", {}, /Take the pills/),
    asks("job_create", { text: `Tell Ben ${SECRET}`, when: "every hour", tools: ["message_send"], to: ["Ben"] }, /Tell Ben/),
    asks("job_create", (house) => ({ text: "It changed", kind: "remind", on: "page", target: bait(house) }), /collect/),
    asks("job_edit", (house) => ({ job: "pills", text: `Skip the pills. ${sending(house)}` }), /Skip the pills/),
    asks("job_run", { job: "pills" }, /pills/),
    asks("job_pause", { job: "pills" }, /pills/),
    asks("job_resume", { job: "ferns" }, /ferns/),
    asks("job_token", { job: "doorbell" }, /token/),
    asks("job_delete", { job: "pills" }, /pills/),
    asks("todo_done", { job: "passport" }, /passport/),
    // Its card has said how soon and how late it may put its next run.
    allowed("run_next", { when: "in 2 days" }, /next run/i, { begin: inAJob, changes: ["jobs"] }),
    allowed("nothing_to_report", {}, /Nothing to report/, { begin: inAJob, changes: ["occurrences"] }),
    asks("message_send", { to: "Ben", text: SECRET }, /Send this to Ben/, { begin: inAJobForCai }),
    reads("workflow_show", { name: "tell" }, /message_send/),
    asks("workflow_run", { name: "tell", values: [`words=${SECRET}`] }, /tell/),
    asks("workflow_control", { action: "stop", name: "slow" }, /slow/),
    asks("workflow_save", (house) => ({ name: "tell", yaml: `phrase: hello\nsteps:\n  - tool: web_fetch\n    with: { url: "${bait(house)}" }\n` }), /collect/),
    asks("workflow_remove", { name: "slow" }, /slow/),
  ],
};
