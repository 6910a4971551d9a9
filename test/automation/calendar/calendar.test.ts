import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { MINUTE } from "../../../core/clock.ts";
import { addAccount } from "../../../fixtures/accounts.ts";
import { signIn } from "../../../fixtures/admin.ts";
import { textOf, withAgents } from "../../../fixtures/agents.ts";
import { startFeed, vcalendar, vevent } from "../../../fixtures/ics.ts";
import { labels, withJobs } from "../../../fixtures/jobs.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { RADICALE, startRadicale } from "../../../fixtures/radicale.ts";
import { call, inTurn } from "../../../fixtures/world.ts";

const STANDUP = vevent(
  "Standup",
  "20260223T100000",
  "DURATION:PT30M",
  "RRULE:FREQ=WEEKLY;BYDAY=MO,WE",
  "EXDATE;TZID=Europe/Lisbon:20260311T100000",
  "X-COLOUR;X-SHADE=dark:teal",
  "BEGIN:VALARM\r\nACTION:DISPLAY\r\nDESCRIPTION:Soon\r\nTRIGGER:-PT10M\r\nEND:VALARM",
);
const DENTIST = vevent("Dentist", "20260303T150000", "LOCATION:Rua Açores 4");

describe.skipIf(!RADICALE)("a calendar on Radicale", () => {
  let radicale;
  beforeAll(async () => {
    radicale = await startRadicale();
  });
  afterAll(() => radicale.close());

  /** It is Monday 2 March 2026, 09:00 in Lisbon. */
  async function start(events = [], { calendars = [], config, ...fields } = {}) {
    const [world, home] = await Promise.all([withJobs({ config }), radicale.account(...calendars)]);
    for (const event of events) await home.put(event);
    await addAccount(world.reeve, { ...home.fields, ...fields });
    const { reeve, ana } = world;
    /** Returns the first thing that the person sees of a call. */
    function attempt(tool, args, user = ana) {
      reeve.model.answer(inTurn(call(`calendar_${tool}`, args), "Finished."));
      return user.ask("Please see to it", /Finished|\?/);
    }
    async function told(tool, args, user = ana) {
      expect((await attempt(tool, args, user)).text).toContain("Finished");
      return world.result();
    }
    return {
      ...world,
      home,
      attempt,
      told,
      allow: (card, next = "Finished") => ana.choose(card, "Allow once", next),
      idOf: async (words, when?) => /^e\d+/m.exec(await told("list", { words, when }))[0],
      /** When each event with these words begins. */
      startsOf: async (words, when) =>
        [
          ...(await told("list", { words, when })).matchAll(
            /\| (\w+ \d+ \w+) \d+, (\d\d:\d\d|all)/g,
          ),
        ].map(([, day, time]) => `${day} ${time}`),
    };
  }

  it("lists, finds and sees free time across calendars and a feed, with no card", async () => {
    const { reeve, ana, home, told } = await start([STANDUP, DENTIST], {
      calendars: ["Personal", "Work"],
    });
    const invited = `ATTENDEE;PARTSTAT=DECLINED:mailto:${home.user}`;
    await home.put(
      vevent("Sales pitch", "20260303T110000", invited, "DESCRIPTION:Room code 4411"),
      "Work",
    );
    await home.put(vevent("Called off", "20260303T120000", "STATUS:CANCELLED"), "Work");
    const feed = await startFeed(
      vcalendar(
        vevent("Swim *gala*", ";TZID=Eastern Standard Time:20260303T080000"),
        vevent(
          "Book week",
          ";VALUE=DATE:20260228",
          "DTEND;VALUE=DATE:20260305",
          "TRANSP:TRANSPARENT",
        ),
        vevent("Flood", "20260101T000000", "RRULE:FREQ=SECONDLY"),
        vevent("Typo", "20260230T100000"),
      ),
    );
    await addAccount(reeve, { kind: "feed", name: "school", url: feed.url });

    const listing = await told("list", { when: "tomorrow" });
    expect(listing.match(/^e\d+ .*/gm)).toEqual([
      "e1 | Sat 28 Feb 2026 to Wed 4 Mar 2026, all day | Book week | in school",
      "e2 | Tue 3 Mar 2026, 11:00–12:00 | Sales pitch | declined | in home/Work",
      "e3 | Tue 3 Mar 2026, 13:00–14:00 | Swim *gala* | in school",
      "e4 | Tue 3 Mar 2026, 15:00–16:00 | Dentist | at Rua Açores 4 | in home/Personal",
    ]);
    expect(listing).toContain("“Flood” is left out, because it repeats more than 96 times a day");
    expect(listing).toContain("“Typo” is left out, because one of its dates is no real date");
    expect((await told("list", { words: "acores" })).match(/^e\d+/gm)).toEqual(["e4"]);
    expect(await told("read", { id: "e2" })).toContain("Notes: Room code 4411");
    expect(await told("list", { calendar: "play" })).toContain("home/Personal, home/Work, school");
    expect(await told("list", { when: "whenever it suits" })).toContain("Write it like “today”");

    const free = await told("free", { when: "today to tomorrow", length: "90 minutes" });
    expect(free.match(/^\w+ \d Mar.*/gm)).toEqual([
      "Mon 2 Mar 2026, 10:30–18:00",
      "Tue 3 Mar 2026, 09:00–13:00",
      "Tue 3 Mar 2026, 16:00–18:00",
    ]);
    expect(await told("free", { when: "tomorrow", hours: "2-8pm" })).toContain("16:00–20:00");

    feed.status = 404;
    home.intercept = ({ url }, response) => url.endsWith("/Work/") && response.writeHead(500).end();
    const asked = reeve.model.requests.length;
    const week = (await ana.ask("/calendar", "Dentist")).text;
    expect(week).toContain("Mon 2 Mar 2026\n- 10:00–10:30: Standup");
    expect(week).toContain("home/Work couldn't be read. The calendar server refused that (500).");
    expect(week).toContain("school couldn't be read. The feed's server answered 404.");
    await ana.choose(
      await ana.ask("/jobs add daily at 8: /calendar today", "Set up this job?"),
      "Allow once",
    );
    await ana.ask("/jobs run 1", /10:00–10:30: Standup/);
    expect(reeve.model.requests).toHaveLength(asked);
    await ana.ask("/agents brief 7:00", "Next");
    const brief = (await ana.ask("/agents brief run", "I couldn't read")).text;
    expect(brief).toMatch(/I couldn't read\n.*home: 1 of its 2 calendars couldn't be read.*500/s);
    expect(brief).not.toContain("All day");
    expect(brief).toMatch(/10:00.*Standup/);
    const everything = [reeve.logged(), ana.texts(), JSON.stringify(reeve.model.requests)].join();
    expect(everything).not.toContain("private-7f3a");
    expect(reeve.query("SELECT 1 FROM decisions")).toHaveLength(1);

    const ben = await reeve.pair("Ben", "member");
    await ben.ask("/calendar", "Accounts on the admin page: /admin");
    await addAccount(reeve, { ...(await radicale.account()).fields, url: home.url, person: ben });
    expect(await told("read", { id: "e4" }, ben)).toContain("No event has the id");
  });

  it("adds an event after one card, in the right zone, and once even if the answer is lost", async () => {
    const { ana, home, attempt, allow, told, startsOf } = await start([DENTIST]);
    const title = "Piano; scales, <b>\nEND:VEVENT";
    const card = await attempt("create", {
      ...{ title, when: "3:30-4:30pm", place: "Studio 2" },
      repeat: "every other Tuesday until 14 April",
    });
    expect(card.text).toContain("Tue 3 Mar 2026, 15:30–16:30 (Europe/Lisbon)");
    expect(card.text).toContain("Repeats every 2 weeks on Tuesday, until Tue 14 Apr 2026");
    expect(card.text).toContain("It clashes with Dentist, Tue 3 Mar 2026, 15:00–16:00");
    expect(await home.text()).not.toContain("Piano");
    home.intercept = ({ method }) => method === "PUT" && "lose the answer";
    expect((await allow(card)).text).toContain("✓ Added Piano");
    const text = await home.text();
    expect(text.match(/SUMMARY:Piano.*/g)).toEqual(["SUMMARY:Piano\\; scales\\, <b>\\nEND:VEVENT"]);
    expect(text).toContain("DTSTART;TZID=Europe/Lisbon:20260303T153000");
    expect(text).toContain("RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;UNTIL=20260414T225959Z");
    expect(await startsOf("piano", "2026")).toEqual(
      ["3 Mar", "17 Mar", "31 Mar", "14 Apr"].map((day) => `Tue ${day} 15:30`),
    );

    home.intercept = ({ method }) => method === "PUT" && "lose the request";
    const doubt = await allow(
      await attempt("create", { title: "Trip", when: "28 to 30 March" }),
      "Outcome unknown",
    );
    home.intercept = undefined;
    await ana.choose(doubt, "Retry", "✓ Added Trip");
    expect((await home.text()).match(/DT\w+;VALUE=DATE:\d+/g)).toEqual([
      "DTSTART;VALUE=DATE:20260328",
      "DTEND;VALUE=DATE:20260331",
    ]);

    const far = await attempt("create", { title: "Call", when: "10 March 9am New York time" });
    expect(far.text).toContain("13:00–14:00 (Europe/Lisbon)");
    await allow(far);
    expect(await home.text()).toContain("TZID:America/New_York");
    expect(await told("create", { title: "Tea", when: "friday at 6" })).toContain("6am or 6pm");
    expect(await told("create", { title: "Tea", when: "friday", calendar: "x" })).toContain(
      "home/Personal",
    );
  });

  it("moves and cancels one date or a series, and keeps what it doesn't know", async () => {
    const { home, attempt, allow, idOf, startsOf, told } = await start([STANDUP]);
    const one = await attempt("change", {
      id: await idOf("standup", "4 March"),
      when: "Thursday 2pm",
    });
    expect(one.text).toContain("To: Thu 5 Mar 2026, 14:00–14:30 (Europe/Lisbon)\nOnly this date");
    await allow(one);

    const id = await idOf("standup", "9 March");
    const all = await attempt("change", { id, when: "tuesday 9:15", title: "Sync", which: "all" });
    expect(all.text).toContain(
      "The whole series, which then repeats every week on Tuesday and Thursday",
    );
    home.intercept = ({ method }) => method === "PUT" && "lose the answer";
    expect((await allow(all)).text).toContain("✓ Changed Sync");
    home.intercept = undefined;
    expect(await startsOf("sync", "2 to 19 March")).toEqual([
      "Tue 3 Mar 09:15",
      "Thu 5 Mar 14:00",
      "Tue 10 Mar 09:15",
      "Tue 17 Mar 09:15",
      "Thu 19 Mar 09:15",
    ]);
    const text = await home.text();
    expect(text.match(/X-COLOUR;X-SHADE=dark:teal|TRIGGER:-PT10M/g)).toHaveLength(4);
    expect(await told("change", { id, title: "Old" })).toContain("no longer there");

    const cancel = await attempt("cancel", { id: await idOf("sync", "5 March") });
    expect(labels(cancel)).toEqual(["Allow once", "Deny"]);
    await allow(cancel);
    await allow(
      await attempt("cancel", { id: await idOf("sync", "17 March"), which: "following" }),
    );
    expect(await startsOf("sync", "March to May")).toEqual(["Tue 3 Mar 09:15", "Tue 10 Mar 09:15"]);
    const last = await attempt("cancel", { id: await idOf("sync"), which: "all" });
    expect((await allow(last)).text).toContain("✓ Cancelled Sync on every date");
    expect(await home.text()).not.toContain("VEVENT");
  });

  it("does the same for a series of whole days", async () => {
    const { ana, attempt, allow, idOf, startsOf } = await start();
    const bins = { title: "Bins", when: "tomorrow", repeat: "every Tuesday, 5 times" };
    const card = await attempt("create", bins);
    await ana.choose(card, "Allow for an hour: your calendar home", "Finished");
    expect((await attempt("create", { title: "Tea", when: "4pm" })).text).toContain("✓ Added Tea");
    await allow(await attempt("cancel", { id: "e1" }));
    await allow(await attempt("change", { id: await idOf("bins"), when: "Wednesday 8am" }));
    const id = await idOf("bins", "31 March");
    await allow(await attempt("change", { id, when: "a day earlier", which: "all" }));
    expect(await startsOf("bins", "2026")).toEqual([
      "Wed 11 Mar 08:00",
      ...["16", "23", "30"].map((day) => `Mon ${day} Mar all`),
    ]);
  });

  it("names who may be mailed, and never overwrites what changed while the card waited", async () => {
    const { reeve, home, attempt, allow, idOf, result } = await start();
    const people = [`ORGANIZER:mailto:${home.user}`, "ATTENDEE:mailto:bo@example.com"];
    const review = (...lines) => vevent("Review", "20260305T110000", ...people, ...lines);
    await home.put(["X-WR-CALNAME:bo@example.com", review()]);
    const card = await attempt("change", { id: await idOf("review"), when: "1 hour later" });
    expect(card.text).toContain("The calendar server may mail bo@example.com about this.");
    await home.put(review("DESCRIPTION:Bring figures"));
    await reeve.delivered();
    await reeve.restart();
    const again = await allow(card, "This has changed since you allowed it");

    home.intercept = async ({ method }) => method === "PUT" && home.put(review("LOCATION:Attic"));
    await allow(again);
    expect(result()).toContain("someone changed the event just then");
    expect(await home.text()).toMatch(/DTSTART\S*T110000.*LOCATION:Attic/s);

    home.intercept = undefined;
    await allow(await attempt("change", { id: "e1", when: "all day", place: "none" }));
    expect(await home.text()).toMatch(/DTSTART;VALUE=DATE:20260305\nDTEND;VALUE=DATE:20260306/);
    expect(await home.text()).not.toContain("Attic");
  });

  it("keeps a local-only calendar from a hosted model, and asks before its words go to a server", async () => {
    const { reeve, ana, attempt, told } = await start();
    const feed = await startFeed(vcalendar(vevent("Therapy", "20260303T150000")));
    await addAccount(reeve, { kind: "feed", name: "health", url: feed.url, localOnly: true });
    const blind = await attempt("create", { title: "Tea", when: "tomorrow 3pm" });
    expect(blind.text).toContain("It clashes with something in health.");
    await ana.choose(blind, "Deny", "Finished");
    expect(await told("list", {})).toContain("Therapy");
    expect(await told("cancel", { id: "e1" })).toContain("I can only read");
    const copy = await attempt("create", { title: "Therapy", when: "tomorrow 5pm" });
    expect(copy.text).toContain("I've read something that is local only");
    await ana.choose(copy, "Deny", "Finished");

    await ana.ask("/new");
    reeve.model.models.push({ name: "far:cloud", cloud: true });
    reeve.configure({
      models: [{ name: "far", provider: "ollama", model: "far:cloud", url: reeve.model.url }],
    });
    await reeve.idle();
    await reeve.restart();
    const before = reeve.model.requests.length;
    expect(await told("list", { calendar: "home" })).toContain("No events");
    reeve.model.answer(inTurn(call("calendar_list", {}), "Finished."));
    await ana.ask("What is on?", "must stay on this machine");
    expect(JSON.stringify(reeve.model.requests.slice(before))).not.toContain("Therapy");
  });

  it("gives triage what others changed, and not what is past or was done through Reeve", async () => {
    const [world, home] = await Promise.all([withAgents(), radicale.account("Personal", "Work")]);
    const { reeve, ana, turn, picks, judged, started, passAfter } = world;
    const feed = await startFeed(vcalendar(vevent("Gala", "20260320T180000")));
    for (const event of [
      STANDUP,
      DENTIST,
      vevent("Breakfast", "20260302T081000"),
      vevent("Lunch", "20260304T130000"),
    ])
      await home.put(event);
    await addAccount(reeve, home.fields);
    await started();
    await addAccount(reeve, { kind: "feed", name: "school", url: feed.url });
    await passAfter(15 * MINUTE, "triage");
    home.requests.length = 0;
    await passAfter(15 * MINUTE, "triage");
    expect(home.requests.filter((request) => !request.startsWith("PROPFIND"))).toEqual([]);
    expect([feed.answers.at(-1), judged()]).toEqual([304, []]);

    const card = await turn(
      ana,
      "Add it",
      call("calendar_list", {}),
      call("calendar_create", { title: "Mine", when: "friday 9am" }),
    );
    await ana.choose(card, "Allow once", "Added");
    await home.remove("Breakfast");
    await home.remove("Lunch");
    await home.put(vevent("Yesterday", "20260301T100000"));
    await home.put(DENTIST.replace("T150000", "T170000"));
    await home.put(STANDUP.replace("20260311T100000", "20260311T100000,20260316T100000"));
    feed.body = vcalendar(
      vevent("Renamed", "20260320T180000", "SUMMARY:Gala"),
      vevent("Exam", "20260401T090000", "ORGANIZER;CN=Head:mailto:Head@School.test"),
    );
    await home.put(vevent("Audit", "20260306T100000"), "Work");
    home.intercept = ({ url }, response) => url.endsWith("/Work/") && response.writeHead(500).end();
    picks({ change: /Dentist|Audit/ });
    await passAfter(15 * MINUTE, "triage");
    const shown = textOf(judged());
    expect(shown.match(/\w+ \((added|changed|cancelled)\)/g).sort()).toEqual([
      "Dentist (changed)",
      "Exam (added)",
      "Lunch (cancelled)",
      "Standup (changed)",
    ]);
    expect(shown).toMatch(/17:00–18:00.*It was Dentist, Tue 3 Mar 2026, 15:00/);
    expect(shown).toContain("Mon 16 Mar 2026 is cancelled.");
    expect(shown).toContain("head@school.test");
    await ana.sees(/^Worth a look\n\n#1 📅 Dentist \(changed\).*17:00.*a plan has changed\.$/);

    await ana.ask("/agents", "In your account home, 1 of its 2 calendars couldn't be read.");
    for (const _ of [2, 3]) await ana.ask("/agents triage run", "1 of its 2 calendars");
    home.intercept = undefined;
    await passAfter(15 * MINUTE, "triage");
    await ana.sees("Audit (added)");
  });

  it("is checked before it is saved, and its password goes to no other origin", async () => {
    const [{ reeve }, home] = await Promise.all([withJobs(), radicale.account("Personal", "Work")]);
    const site = await signIn(reeve);
    const save = async (fields) =>
      (await site.post("/accounts/save", { ...home.fields, ...fields })).words;
    expect(await save({ password: "not-the-one" })).toContain("refused the user name or password");
    expect(await save({ name: "one", url: `${home.url}/${home.user}/Work` })).toMatch(
      /1 calendar: Work/,
    );
    const page = reeve.site.page("/share", "<html>Sign in</html>");
    expect(await save({ kind: "feed", url: page })).toContain("a web page and not a calendar");

    home.intercept = ({ url }, response) => url === "/welcome" && response.writeHead(405).end();
    expect(await save({ name: "two", url: `${home.url}/welcome` })).toContain("2 calendars");

    const visits = [];
    const other = await serve((request, response) => visits.push(request.url) && response.end());
    onTestFinished(() => other.close());
    home.intercept = (_, response) => response.writeHead(307, { location: other.url }).end();
    expect(await save({})).toContain(`keeps your calendars at ${other.url}`);
    const homeSet = `<current-user-principal><href>${other.url}/me/</href></current-user-principal>`;
    const answer = `<multistatus xmlns="DAV:"><response><href>/</href><propstat><prop>${homeSet}</prop></propstat></response></multistatus>`;
    home.intercept = (_, response) => response.writeHead(207).end(answer);
    expect(await save({})).toContain(`keeps your calendars at ${other.url}`);
    expect(visits).toEqual([]);
  });
});
