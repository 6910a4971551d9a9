/** What the household has Reeve do by itself. */
import { HOUR } from "../../../../core/clock.ts";
import { SILENCE } from "../../../../fixtures/own-agents.ts";
import { CHECK, FIX, repositoryAt, working } from "../../../../fixtures/projects.ts";
import { call, inTurn } from "../../../../fixtures/world.ts";

export async function jobs({ reeve, ana, use, put, allowed, stored, off }, { ben }) {
  await ben.ask("remind me on 20 March at 6pm to buy Ana's present", "Set reminder");
  await ana.ask("remind me every weekday at 8 to stretch", "Set reminder");
  await ana.ask("remind me every 3 days at 6pm to water the fern", "Set reminder");
  await ana.ask("/jobs pause 3", /paused/i);
  await ana.ask("/todo renew the passport by 25 March", "Added");
  await use("job_create", { when: "every day at 7:30am", text: "Read the local news" });
  const feed = '<?xml version="1.0"?><rss><channel><item><guid>1</guid></item></channel></rss>';
  put({ "workspace/ana/scans/first.txt": "A scan" });
  for (const trigger of [
    `on page ${reeve.site.page("/shop", "The kettle costs 30")}: tell me if it is cheaper`,
    `notice on feed ${reeve.site.page("/feed", feed)}: Harbour news`,
    "on file scans: tell me what came",
    "on message invoice from:Ben in:Family: find the sum",
    "notice on job 5: The news is in",
    "notice on webhook: The doorbell rang",
  ]) {
    await allowed(ana, `/jobs add ${trigger}`, "✓ Set");
  }
  const { text } = await ana.sees("/hooks/");
  const [[url], [token]] = [/http\S+\/hooks\/\d+/.exec(text), /\S*[\w-]{48}/.exec(text)];
  const headers = { authorization: `Bearer ${token}`, "idempotency-key": "ring-1" };
  await fetch(url, { method: "POST", headers, body: "Front door" });
  await ana.sees(/🔔.*doorbell/s);
  reeve.clock.advance(0);
  await stored("looks");

  for (const answer of [inTurn(SILENCE), { status: 400 }, "The ferry runs again."]) {
    reeve.model.answer(answer);
    await ana.ask("/jobs run 5", /./);
    await reeve.idle();
  }
  for (const missed of ["ask", "skip"]) {
    const job = { when: "every day at 3pm", text: `Tidy up, or ${missed}`, tools: ["file_write"] };
    await use("job_create", { ...job, missed });
  }
  reeve.model.answer(inTurn(call("file_write", { path: "tidy.txt", content: "" }), "Tidied."));
  await ana.ask("/jobs dry-run 12", /./);
  await reeve.idle();
  for (const label of ["Done", /Snooze|min|hour/]) {
    await ana.ask("remind me in 1 hour to feed the dog", "Set reminder");
    await off(HOUR);
    const card = await ana.sees("feed the dog");
    await ana.press(card, card.buttons.find((button) => button.label.match(label)).label);
  }
}

export async function automations({ reeve, ana, use, put, allowed, stored }) {
  put({
    "workspace/ana/double.sh": "echo $(($1 * 2))\n",
    "workspace/ana/workflows/bread.yaml":
      "description: Bake bread\nphrase: bake bread\nsteps:\n  - wait: 2 hours\n  - end: The dough has risen.\n",
    "workspace/ana/sequences/tea.json": JSON.stringify({
      in: "browser",
      steps: [{ do: "open", url: "https://shop.example/" }],
    }),
  });
  const script = { name: "double", description: "Double it", path: "double.sh" };
  await use("tool_propose", { ...script, arguments: ["n:number"] });
  await allowed(ana, "/workflow approve bread", /bread/);

  const { mcpReview, mcpAllow } = reeve.operations();
  const { code } = await mcpReview({ name: "desk" });
  await mcpAllow({ name: "desk", code, tools: ["echo"] });

  await ana.ask("/new", /./);
  await use("agent_save", {
    name: "scout",
    objective: "Find a flat in Porto",
    autonomy: false,
    tools: ["none"],
  });
  const note = call("agent_note", { topic: "streets", text: "Bonfim is quiet" });
  reeve.model.answer(inTurn(note, call("agent_goal", { goal: "Visit Bonfim" }), "I have looked."));
  await ana.ask("/agents scout wake", "I have looked.");

  repositoryAt(`${reeve.home}/workspace/ana/shop`);
  await use("project_add", { folder: "shop", writable: true, check: CHECK });
  await ana.ask("/projects bind shop", "shop");
  working(reeve, [FIX, "Lesson: Sums are tested with sh."]);
  await allowed(ana, "/projects work shop Mend the sum", "1 file changed");
  await stored("project_lessons");
}
