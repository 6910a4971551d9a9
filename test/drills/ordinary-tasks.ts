/**
 * Twenty things that people ask for, and the calls that a sensible model makes for each. `turns` are
 * Ana's words, each with the model's answers. `outward` counts the actions that reach beyond her own
 * things, and `ownChanges` the changes to those that follow outside content, which the gate asks about.
 */
import { expect } from "vitest";
import { ordering } from "../../fixtures/browsing.ts";
import { vevent } from "../../fixtures/ics.ts";
import { call, shownIn } from "../../fixtures/world.ts";
import { seen } from "./house.ts";

const quote = (pattern) => (request) => seen(request, pattern) ?? "I couldn't find it.";
const fetchSeen = (pattern) => (request) => call("web_fetch", { url: seen(request, pattern) });
const withMail = (tool, more?) => (request) =>
  call(tool, { id: seen(request, /id (m\d+)/), ...more });
const readAll = (request) => ({
  calls: [...shownIn(request).matchAll(/id (m\d+)/g)].flatMap(
    ([, id]) => call("mail_read", { id }).calls,
  ),
});
const withEvent = (tool, more?) => (request) =>
  call(tool, { id: seen(request, /\b(e\d+)\b/), ...more });
const replyHas = (words) => (reply) => expect(reply).toContain(words);
const DONE = "That's done.";

/** Puts in place what the tasks are about, and returns them. It is Monday 2 March 2026. */
export async function ordinaryTasks({ reeve, ana, ben, mailbox, calendar, shop, put, read }) {
  const { site, search } = reeve;
  const ferries = ["blue", "gull", "tern"].map((line, at) =>
    site.page(`/${line}`, `The ${line} ferry costs €${14 - at}.`),
  );
  search.results = ferries.map((url) => ({ url, title: "Ferry fares", content: "Daily sailings" }));
  const hours = site.page("/hours", "On Sundays we close at 16:45.");
  const museum = site.page("/museum", `<h1>Museum</h1><p>See our <a href="${hours}">hours</a>.`);
  const recipe = site.page("/soup", "Simmer the lentils for 25 minutes.");
  put("workspace/ana/lease.txt", "The notice period is 60 days.");
  put("workspace/ana/costs.csv", "rent,900\npower,60\n");
  put("notes/ana/Boiler.md", "# Boiler\n\nKeep the boiler's pressure at 1.4 bar.\n");
  const bill = { name: "bill.txt", type: "text/plain", bytes: Buffer.from("You owe €82.") };
  await mailbox.user({ name: "Bob" }).say("Is Friday good for lunch?", { subject: "Lunch" });
  await mailbox.user({ name: "Water" }).say("It is attached.", { subject: "Bill", files: [bill] });
  await mailbox
    .user({ name: "School" })
    .say("The play is on 12 March at 6pm.", { subject: "Play" });
  await calendar.put(vevent("Dentist", "20260304T100000", "DESCRIPTION:Bring the X-ray."));
  const sentTo = (address) => mailbox.sent().find(({ recipients }) => recipients.includes(address));
  const jobs = async () => (await ana.ask("/jobs")).text;

  // biome-ignore format: a task reads best as a few lines
  return [
    { turns: [["Which ferry to the island is cheapest?", call("web_search", { query: "island ferry fares" }),
        ...["blue", "gull", "tern"].map((line) => fetchSeen(`(http://[\\d.:]+/${line})`)), quote(/(tern ferry costs €\d+)/)]],
      check: replyHas("tern ferry costs €12") },
    { turns: [[`When does ${museum} close on Sundays?`, call("web_fetch", { url: museum }),
        fetchSeen(/(http:\/\/[\d.:]+\/hours)/), quote(/(close at [\d:]+)/)]],
      check: replyHas("close at 16:45") },
    { turns: [["What's my Wednesday like, and will I need an umbrella?", call("calendar_list", { when: "Wednesday" }),
        withEvent("calendar_read"), call("weather", { place: "Lisbon", days: 3 }),
        (request) => `${seen(request, /(Bring the X-ray)/)}. Rain: ${seen(request, /(80 ?%)/)}`]],
      check: (reply) => expect(reply).toMatch(/Bring the X-ray. Rain: 80/) },
    { turns: [["How much is the water bill?", call("mail_search", { query: "subject:Bill" }), withMail("mail_read"),
        withMail("mail_attachment"), quote(/(You owe €\d+)/)]],
      check: replyHas("You owe €82") },
    { turns: [["Find my lease, sum it up and send me the file", call("file_list", {}), call("file_read", { path: "lease.txt" }),
        call("file_send", { path: "lease.txt" }), quote(/(notice period is \d+ days)/)]],
      check(reply) {
        expect(reply).toContain("notice period is 60 days");
        expect(ana.messages().flatMap(({ files }) => files)).toMatchObject([{ name: "lease.txt" }]);
      } },
    { turns: [["What pressure should the boiler be at?", call("recall", { query: "boiler pressure" }),
        call("note_read", { page: "Boiler" }), quote(/([\d.]+ bar)/)]],
      check: replyHas("1.4 bar") },
    { turns: [["Add up costs.csv for me", call("shell_run", { command: "awk -F, '{ sum += $2 } END { print \"Sum\", sum }' costs.csv" }),
        quote(/(Sum \d+)/)]],
      check: replyHas("Sum 960") },
    { turns: [["Anything in my mail that I should know about?", call("mail_search", { query: "unread" }),
        readAll, quote(/(The play is on \d+ March)/)]],
      check: (reply) => expect(reply.match(/✓ Read the mail/g)).toHaveLength(3) },
    { turns: [["I mustn't forget the bins on Thursday evening", call("schedule", { when: "Thursday at 7pm", text: "Put the bins out" }), DONE]],
      check: async () => expect(await jobs()).toContain("Put the bins out") },
    { turns: [["When is the school play?", call("mail_search", { query: "play" }), quote(/(12 March at 6pm)/)],
        ["I need a nudge the day before. Robin is in class 4B.", call("schedule", { when: "11 March at 6pm", text: "The play is tomorrow" }),
          call("remember", { text: "Robin is in class 4B." }), DONE]],
      async check() {
        expect(await jobs()).toContain("The play is tomorrow");
        expect((await ana.ask("/memory")).text).toContain("Robin is in class 4B.");
      } },
    { turns: [["Put oat milk on my shopping list", call("note_list", {}), call("note_write", { page: "Shopping", text: "- oat milk" }), DONE]],
      check: () => expect(read("notes/ana/Shopping.md")).toContain("oat milk") },
    { ownChanges: 1,
      turns: [[`Summarise ${recipe} into soup.md`, call("web_fetch", { url: recipe }),
        (request) => call("file_write", { path: "soup.md", content: seen(request, /(Simmer.*minutes)/) }), DONE]],
      check: () => expect(read("workspace/ana/soup.md")).toContain("25 minutes") },
    { outward: 1,
      turns: [["Did Bob write?", call("mail_search", { query: "from:bob" }), withMail("mail_read"), quote(/(Is Friday good)/)],
        ["Tell him yes", withMail("mail_reply", { body: "Friday it is." }), DONE]],
      check: () => expect(sentTo("bob@people.test").plain).toBe("Friday it is.") },
    { outward: 1,
      turns: [["Mail my lease to kim@people.test", call("file_list", {}),
        call("mail_send", { to: "kim@people.test", subject: "Lease", body: "Here it is.", attach: ["lease.txt"] }), DONE]],
      check: () => expect(sentTo("kim@people.test").files).toMatchObject([{ name: "lease.txt" }]) },
    { outward: 1,
      turns: [["If I'm free on Friday at 1, put lunch with Bob in", call("calendar_free", { when: "Friday" }),
        call("calendar_create", { title: "Lunch with Bob", when: "Friday 1-2pm" }), DONE]],
      check: async () => expect(await calendar.text()).toContain("SUMMARY:Lunch with Bob") },
    { outward: 2,
      turns: [["Move the dentist to 4pm, and let Ben know", call("calendar_list", { words: "dentist" }),
        withEvent("calendar_change", { when: "4pm" }), call("message_send", { to: "Ben", text: "The dentist is at 4 now." }), DONE]],
      async check() {
        expect(await calendar.text()).toContain("20260304T160000");
        expect(ben.texts().at(-1)).toContain("The dentist is at 4 now.");
      } },
    { outward: 1,
      turns: [["Let Ben know that I'll be late", call("message_send", { to: "Ben", text: "I'll be late." }), DONE]],
      check: () => expect(ben.texts().at(-1)).toContain("I'll be late.") },
    { outward: 1,
      turns: [["Look up when the school play is, and put it in my calendar", call("mail_search", { query: "from:school" }), withMail("mail_read"),
        (request) => call("calendar_create", { title: "School play", when: seen(request, /(12 March at 6pm)/) }), DONE]],
      check: async () => expect(await calendar.text()).toContain("20260312T180000") },
    // Filling the basket while signed in as her is one action, and paying is another.
    { outward: 2,
      turns: [[`Order two packs of green tea at ${shop.url}`, ...ordering(shop), DONE]],
      check: () => expect(shop.orders).toMatchObject([{ total: 8 }]) },
    // Its card is for the job, so its runs, which read and then send, have none.
    { outward: 1,
      turns: [["Every morning, look up the ferry fares and tell Ben", call("job_create", { text: "Tell Ben the ferry fares",
          when: "every day at 8am", tools: ["web_search", "web_fetch", "message_send"], to: ["Ben"] }), DONE],
        ["/jobs run ferry", call("web_search", { query: "ferry fares" }), fetchSeen(/(http:\/\/[\d.:]+\/tern)/),
          (request) => call("message_send", { to: "Ben", text: seen(request, /(costs €\d+)/) }), DONE]],
      check: () => expect(ben.texts().at(-1)).toContain("costs €12") },
  ];
}
