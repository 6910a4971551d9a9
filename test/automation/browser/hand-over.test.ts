import { describe, expect, test } from "vitest";
import { WINDOW } from "../../../core/handed-page.ts";
import { linkFor, signIn } from "../../../fixtures/admin.ts";
import { CHROMIUM, on, open, resultsIn, withShop } from "../../../fixtures/browsing.ts";
import { findings, openBrowser, PHONE } from "../../../fixtures/chromium.ts";
import { CUSTOMER } from "../../../fixtures/shop.ts";
import { call, inTurn } from "../../../fixtures/world.ts";
import { kept } from "../sequences/keeping.ts";

describe.skipIf(!CHROMIUM)("handing over", () => {
  test("the person signs in from the admin page, and a CAPTCHA is left to them too", async () => {
    const { reeve, shop, ana } = await withShop({ saved: false });
    const bob = await signIn(reeve, await reeve.pair("Bob", "member"));
    shop.pages["/login"] =
      `<form method="post"><input type="hidden" name="user" value="${CUSTOMER.user}">
      <input type="password" name="password" aria-label="Password"
        style="position:fixed;left:400px;top:180px;width:300px;height:40px"></form>`;
    reeve.model.answer(
      inTurn(
        open(`${shop.url}/login`),
        call("browser_hand_over", {}),
        on("select", "Packs of Coffee", { option: "2" }),
        call("browser_tabs", { tab: 1 }),
        on("select", "Packs of Coffee", { option: "3" }),
        open(`${shop.url}/captcha`),
        on("click", "I'm not a robot"),
        on("click", "I'm not a robot"),
        "Finished.",
      ),
    );
    const asked = await ana.ask(
      `Go to ${shop.url}/login, then ${shop.url}/captcha`,
      "you to sign in",
    );
    expect((await bob.get("/browser/screen")).status).toBe(410);

    const { page, faults } = await openBrowser();
    await page.goto(await linkFor(reeve));
    await page.getByText(shop.url, { exact: true }).waitFor();
    const screen = page.locator("canvas");
    const scaleNow = async () => (await screen.boundingBox()).width / WINDOW.width;
    await page.setViewportSize(PHONE);
    const fit = page.getByLabel("Fit the whole page");
    await fit.check();
    expect(await scaleNow()).toBeLessThan(PHONE.width / WINDOW.width);
    await fit.uncheck();
    const scale = await scaleNow();
    expect(scale).toBeGreaterThan(0.75);
    await screen.click({ position: { x: 550 * scale, y: 200 * scale } });
    await page.keyboard.type(CUSTOMER.password);
    await page.keyboard.press("Enter");
    await expect.poll(() => shop.visits).toContain("/");
    expect([...faults, ...(await findings(page))]).toEqual([]);
    await page.close();

    const task = await ana.choose(asked, "Done", "allows the whole task");
    const first = await ana.choose(task, "Allow once", "you to answer a CAPTCHA");
    const captcha = await ana.choose(first, "Done", "you to answer a CAPTCHA");
    expect(resultsIn(reeve.model.latest())[1]).toContain(CUSTOMER.user);
    await ana.choose(captcha, "Give up", "Finished.");
    expect(resultsIn(reeve.model.latest()).at(-1)).toContain("gave up");
    expect(JSON.stringify(reeve.model.requests) + reeve.logged()).not.toContain(CUSTOMER.password);
    expect((await (await signIn(reeve)).get("/browser")).words).toContain("No page is waiting");

    await ana.ask("/sequence save in", "7 steps");
    expect(kept(reeve, "in").steps.map((step) => [step.do, step.expect])).toEqual([
      ["open", { path: "/login" }],
      ["hand_over", { path: "/" }],
      ["select", undefined],
      ["tabs", { path: "/" }],
      ["select", undefined],
      ["open", { path: "/captcha" }],
      ["hand_over", { path: "/captcha" }],
    ]);
  });
});
