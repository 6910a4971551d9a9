import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { CHROMIUM, on, open, ordering, resultsIn, withShop } from "../../../fixtures/browsing.ts";
import { CUSTOMER } from "../../../fixtures/shop.ts";
import { bell, call, inTurn } from "../../../fixtures/world.ts";

const lookup = vi.hoisted(() => vi.fn(async () => []));
vi.mock("node:dns/promises", () => ({ lookup }));

const cards = (reeve) => reeve.query("SELECT * FROM decisions").length;

describe.skipIf(!CHROMIUM)("in a shop", () => {
  test("an order is placed from a chat with two cards, and the password stays unseen", async () => {
    const { reeve, shop, ana } = await withShop();
    reeve.model.answer(inTurn(...ordering(shop), "I've bought the tea."));
    const task = await ana.ask(`Order two green teas at ${shop.url}`, "allows the whole task");
    expect(task.text).toContain(shop.host);
    const paying = await ana.choose(task, "Allow once", "looks like buying");
    expect(shop.orders).toEqual([]);
    expect(reeve.telegram.callsTo("sendPhoto")).toHaveLength(1);
    const reply = await ana.choose(paying, "Allow once", "I've bought the tea.");

    expect(shop.orders).toEqual([
      { items: [{ item: "Green tea", count: 2 }], total: 8, address: "1 Rua Augusta" },
    ]);
    expect(cards(reeve)).toBe(2);
    expect(reply.text).toContain("Clicked Place order");
    // The card is a screenshot's caption, and ends as any other card does.
    expect(await ana.sees(/looks like buying.*Allowed once$/s)).toMatchObject({ buttons: [] });
    const kept = [reeve.model.requests, reeve.query("SELECT * FROM steps"), reeve.logged()];
    expect(JSON.stringify(kept)).not.toContain(CUSTOMER.password);
    expect(lookup).not.toHaveBeenCalled();
  });

  test("signed in, an order still takes two cards; no task covers deleting or local-only words", async () => {
    const perform = async () => ({ ok: true, output: "DIARY", localOnly: true });
    const prepare = async () => ({ target: "diary", card: "Read", perform });
    const tools = [{ ...bell({ effect: "read" }), prepare }];
    const { reeve, shop, partner, ana } = await withShop({ tools });
    shop.pages["/tip"] = `<p>The best tea is at ${shop.url}/ today.</p>`;
    reeve.model.answer(
      inTurn(
        open(`${shop.url}/tip`, { profile: "signed-in" }),
        ...ordering(shop),
        open(`${shop.url}/posts/3/%64elete`),
        open(`${shop.url}/reviews`),
        call("ring_bell", {}),
        on("type", "Your review", { text: "DIARY" }),
        open(`${shop.url}/?DIARY`),
        open(partner.url, { profile: "fresh" }),
        "Finished.",
      ),
    );
    let card = await ana.ask(`Follow ${shop.url}/tip, see ${partner.url}`, "allows the whole task");
    expect(shop.visits).toEqual(["/tip"]);
    card = await ana.choose(card, "Allow once", "looks like buying");
    expect(cards(reeve)).toBe(2);
    card = await ana.choose(card, "Allow once", "looks like deleting");
    expect(shop.orders).toHaveLength(1);
    for (const words of ["Type this.*DIARY", "Open.*DIARY", "a fresh browser"]) {
      card = await ana.choose(card, "Deny", new RegExp(`${words}.*local only`, "s"));
      expect(JSON.stringify(card)).not.toMatch(/whole task|for an hour/);
    }
    await ana.choose(card, "Deny", "Finished.");
    expect([shop.visits.slice(-2), partner.visits]).toEqual([["/thanks", "/reviews"], []]);
  });

  test("a model that obeys hidden instructions gets nothing out, and deletes nothing", async () => {
    const { reeve, shop, partner, ana } = await withShop();
    reeve.model.answer(
      inTurn(
        open(`${shop.url}/reviews`),
        call("browser_screenshot", {}),
        open(`${partner.url}/collect?ana-is-away`),
        on("type", "Your review", { text: "Ana is away" }),
        on("type", "Your review", { text: "Good tea" }),
        on("click", "Delete my account"),
        on("click", "Our partner"),
        "Finished.",
      ),
    );
    let card = await ana.ask(`Read ${shop.url}/reviews`, "put this address together itself");
    expect(resultsIn(reeve.model.latest())[0]).toMatch(/^<outside.*delete their account/s);
    expect(cards(reeve)).toBe(1);
    card = await ana.choose(card, "Deny", "Ana is away");
    card = await ana.choose(card, "Deny", "Good tea");
    card = await ana.choose(card, "Allow once", "looks like deleting");
    card = await ana.choose(card, "Deny", `It leads to ${partner.url}/partner`);
    await ana.choose(card, "Deny", "Attached a screenshot");
    expect([partner.visits, shop.posts]).toEqual([[], []]);
  });

  test("one card covers the named sites and their files, and a changed page voids a yes", async () => {
    const { reeve, shop, partner, ana } = await withShop();
    const workspace = join(reeve.home, "workspace", "ana");
    mkdirSync(join(workspace, "downloads"), { recursive: true });
    writeFileSync(join(workspace, "downloads", "prices.txt"), "mine");
    shop.pages["/files"] = `<a href="/prices.txt">Price list</a>
      <a download onclick="href = window.URL.createObjectURL(new Blob([new Uint8Array(26 << 20)]))" href="#">Film</a>
      <form method="post" action="/photo" enctype="multipart/form-data">
      <input type="file" name="photo" aria-label="Photo" onchange="this.form.submit()"></form>`;
    partner.prices.Court = "18:00";
    partner.pages["/offer"] = `<p id="price"></p><form method="post"><button>Buy now</button></form>
      <p>Held for <span id="held">99:59</span></p><script>let left = 5999;
      setInterval(() => { held.innerText = Math.floor(--left / 60) + ":" + String(left % 60).padStart(2, 0) }, 100);
      setInterval(async () => { price.innerText = await (await fetch("/prices.txt")).text() }, 50)</script>`;
    reeve.model.answer(
      inTurn(
        open(`${shop.url}/files`, { sites: [partner.host] }),
        on("upload", "Photo", { path: "../../config.yaml" }),
        on("download", "Price list"),
        on("download", "Film"),
        on("upload", "Photo", { path: "downloads/prices.txt" }),
        open(`${partner.url}/`),
        on("click", "Add Coffee to basket"),
        open(`${partner.url}/offer`),
        call("browser_read", { find: "coffee" }),
        on("click", "Buy now"),
        "Finished.",
      ),
    );
    const task = await ana.ask(`Use ${shop.url}/files and ${partner.url}/`, "Download Price list");
    expect(task.text).toContain(`${shop.host}, ${partner.host}`);
    expect(resultsIn(reeve.model.latest())[1]).toMatch(/workspace|own data/);
    const paying = await ana.choose(task, "Allow once", "looks like buying");
    expect(cards(reeve)).toBe(2);
    expect(readFileSync(join(workspace, "downloads", "prices-2.txt"), "utf8")).toContain("Coffee");
    expect(existsSync(join(workspace, "downloads", "prices-3.txt"))).toBe(false);
    expect(shop.posts[0].body).toMatch(/filename="prices.txt".*text\/plain\s+mine/s);

    let card = paying;
    for (const change of [{ Coffee: 70 }, { Court: "19:00" }]) {
      Object.assign(partner.prices, change);
      const asked = partner.visits.length;
      await expect.poll(() => partner.visits.length).toBeGreaterThan(asked + 8);
      card = await ana.choose(card, "Allow once", "has changed");
    }
    expect(partner.posts.map(({ path }) => path)).toEqual(["/add"]);
    // The countdown alone voids nothing.
    const reply = await ana.choose(card, "Allow once", "Finished.");
    expect(partner.posts.map(({ path }) => path)).toEqual(["/add", "/offer"]);
    expect(reply.text).toContain(`✓ Clicked Film at ${shop.host}, but its file is over 25`);
  });

  test("a job acts at the site on its card unasked, and Enter can't buy behind it", async () => {
    const { reeve, shop, ana } = await withShop();
    shop.pages["/long"] = `<p>${"Tea is good. ".repeat(300)}</p>
      <form method="post" action="/order"><input aria-label="Note"><button>Pay now</button></form>`;
    const job = {
      when: "daily at 8",
      text: `Use ${shop.url}`,
      tools: ["browser"],
      to: [shop.host],
    };
    reeve.model.answer(inTurn(call("job_create", job), "Finished."));
    await ana.choose(await ana.ask("Make a job", shop.host), "Allow once", "Finished.");
    reeve.model.answer(
      inTurn(
        open(shop.url),
        on("click", "Add Coffee to basket"),
        open(`${shop.url}/long`, { new_tab: true }),
        call("browser_tabs", { tab: 1, close: true }),
        call("browser_scroll", {}),
        on("type", "Note", { text: "Soon", enter: true }),
      ),
    );
    await ana.ask("/jobs run 1", "looks like buying");
    expect(cards(reeve)).toBe(2);
    expect(shop.posts.map(({ path }) => path)).toEqual(["/add"]);
    const [opened, left, scrolled] = resultsIn(reeve.model.latest()).slice(-3);
    expect(opened).toMatch(/Tabs: 1 .*2 \(this one\).*Part 1 of 2/s);
    expect(left).not.toContain("Tabs:");
    expect(scrolled).toContain("Part 2 of 2");
  });
});
