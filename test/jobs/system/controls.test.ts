import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../core/clock.ts";
import { signIn } from "../../../fixtures/admin.ts";
import { withAgents } from "../../../fixtures/agents.ts";
import { labels } from "../../../fixtures/jobs.ts";
import { bell, call } from "../../../fixtures/world.ts";

test("agents are set by command, in plain words and on the page, and Run now counts as a pass", async () => {
  const { reeve, ana, turn, results, off, pass } = await withAgents();
  const list = await ana.ask(
    "/agents",
    /Event triage.*every 15 minutes\. It starts once you add[\s\S]*brief\): off/,
  );
  expect(labels(list)).toEqual(["Run lint now", "Run shared-lint now"]);
  for (const [words, answer] of [
    ["triage every 2 hours", "(triage): every 2 hours"],
    ["triage every minute", "more often than every 5 minutes"],
    ["triage banana", "can't read banana as a repeat"],
    ["triage run", "It starts once you add"],
    ["lint every 2 weeks", "every 2 weeks. Next on Mon 16 Mar"],
    ["lint place Porto", "Only the brief"],
    ["brief daily", "Give a time of day"],
    ["brief run", "is off"],
    ["review", "You have no agent called review"],
    ["mute everyone", "names no sender"],
  ])
    await ana.ask(`/agents ${words}`, answer);
  await reeve.idle();
  await off(DAY);
  await pass("lint", () => ana.choose(list, "Run lint now", "There is nothing to check"));
  await ana.ask("/agents lint", /Next on Tue 17 Mar[\s\S]*at your request: silent/);

  const wishes = { name: "brief", when: "every weekday at 7", place: "Lisbon" };
  const reply = await turn(
    ana,
    "Brief me",
    call("agent_change", wishes),
    call("agent_list", {}),
    call("agent_pass", {}),
  );
  expect(results().slice(1)).toEqual([
    expect.stringContaining("every weekday at 07:00, with the weather for `Lisbon`"),
    expect.stringContaining("not permitted"),
  ]);
  await ana.choose(reply, "Undo", "(brief): off");

  const ben = await signIn(reeve, await reeve.pair("Ben", "member"));
  await ana.ask("/agents mute <b>@ads.test", "names no sender");
  await ana.ask("/agents mute shop@ads.test", "Muted");
  const page = await ben.post("/agents/change", { name: "lint", wish: "off" });
  expect(page.words).not.toMatch(/Run now|at your request|shop@/);
  const site = await signIn(reeve);
  expect((await site.get("/agents")).words).toMatch(
    /Run now Private memory lint.*at your request.*shop@ads/,
  );
  await site.post("/agents/unmute", { sender: "shop@ads.test" });
  await site.post("/agents/change", { name: "triage", wish: "", value: "every hour" });
  await ana.ask("/agents mutes", "Nobody is muted");
  await ana.ask("/agents", "(triage): every hour");
});

test("the brief comes at the chosen time with no model, and not when there is nothing or it is stale", async () => {
  const { reeve, ana, passAfter, passRuns } = await withAgents({ tools: [bell()] });
  const briefs = () => ana.texts().filter((text) => text.startsWith("Your brief"));
  await ana.ask("/quiet 22:00-08:00");
  await ana.ask("/agents brief 7:00", "Next tomorrow at 07:00");
  await passAfter(22 * HOUR, "brief");
  expect(passRuns()).toEqual([]);

  await ana.ask("/agents brief place Lisbon", "weather for Lisbon");
  await passAfter(DAY + 8 * HOUR, "brief");
  expect(briefs()).toEqual([]);
  await ana.ask("remind me tomorrow at 6pm to call *Rita*", "Set reminder");
  await ana.ask("remind me on 20 March at 6pm to pack", "Set reminder");
  reeve.model.answer(call("ring_bell", {}));
  await ana.ask("Ring", "Ring the bell?");
  reeve.model.answer({ status: 500 });
  await passAfter(16 * HOUR, "brief");
  expect(briefs()).toEqual([
    expect.stringMatching(
      /^Your brief for Thu 5 Mar 2026\n\nReminders\n.*18:00 call \*Rita\*\n\nWeather\n[\s\S]*high 15\.4°C.*\n\nWaiting for your decision.*\n.*ring_bell/,
    ),
  ]);
  await ana.ask("/why brief", /weather Open-Meteo: done[\s\S]*Cost: no model call/);
});
