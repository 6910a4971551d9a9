/** The driver itself, on Playwright. It runs in the browser's thread. */
import type { Page } from "playwright-core";
import type { Touch } from "../../core/handed-page.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import type { Driver, Shown } from "./driver.ts";
import { flatten, isControl, type Node, nameOf, outline } from "./outline.ts";
import { at, controlAt, type Element, Sight } from "./sight.ts";
import { isCaptcha } from "./stakes.ts";
import { type Taken, take } from "./steps.ts";
import type { Tabs } from "./tabs.ts";

const MAX_LINES = 3000;
const CUT = { text: "The page goes on, but it is too long to read further." };

export function steer(tabs: Tabs): Driver {
  const sight = new Sight();

  function shownIn(page: Page, tree: readonly Node[]): Shown {
    const url = sight.mask(page.url());
    const lines = outline(tree, url);
    return { url, lines: lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), CUT] : lines };
  }

  const driver: Driver = {
    async open(url, newTab) {
      if (!/^https?:\/\//i.test(url)) throw new Problem("Only http:// and https:// can be opened.");
      if (newTab || tabs.all.length === 0) await tabs.add();
      await tabs.during(false, () =>
        tabs.current.goto(url, { waitUntil: "domcontentloaded", timeout: 0 }).catch(unreached),
      );
    },

    async look() {
      const page = tabs.current;
      const tree = await sight.tree(page);
      const controls = flatten(tree).filter(isControl);
      const frames = page.frames();
      const passwords = frames.map((frame) =>
        frame
          .locator("input[type=password]:visible")
          .count()
          .catch(() => 0),
      );
      return {
        ...shownIn(page, tree),
        title: sight.mask(await page.title()),
        tabs: tabs.all.map((tab) => ({ url: sight.mask(tab.url()), current: tab === page })),
        asksPassword: (await Promise.all(passwords)).some(Boolean),
        hasCaptcha: isCaptcha(
          ...controls.filter(({ role }) => role !== "link").map(nameOf),
          ...frames
            .slice(1)
            .flatMap((frame) => (/size=invisible/.test(frame.url()) ? [] : frame.url())),
        ),
      };
    },

    address: async () => sight.mask(tabs.current.url()),

    inspect: (ref) => sight.inspect(tabs.current, ref),

    async find(landmark) {
      await sight.tree(tabs.current);
      const ref = sight.find(tabs.current, landmark);
      return ref === undefined ? undefined : driver.inspect(ref);
    },

    async act(step) {
      const control = await driver.inspect(step.ref);
      let taken: Taken = {};
      const dialogs = await tabs.during(step.agreed === true, async () => {
        taken = await take(step, control, tabs, sight);
      });
      return {
        ...taken,
        dialogs: dialogs.map((each) => ({ ...each, message: sight.mask(each.message) })),
      };
    },

    async scroll(ref) {
      const page = tabs.current;
      const toControl = (to: string) =>
        at(page, to).evaluate((it: Element) => it.scrollIntoView({ block: "center" }));
      const toEnd = () => page.evaluate("scrollTo(0, document.documentElement.scrollHeight)");
      await tabs.during(false, () => (ref ? toControl(ref) : toEnd()).catch(() => {}));
    },

    tab: (index, close = false) => tabs.choose(index, close),

    screenshot: () =>
      tabs.current.screenshot({
        type: "jpeg",
        quality: 75,
        scale: "css",
        caret: "initial",
        timeout: 0,
      }),

    async touch(touch) {
      const page = tabs.current;
      const typing =
        touch.kind === "text" || (touch.kind === "key" && !/^(Enter|Tab)$/.test(touch.key));
      const tree = await sight.tree(page, typing);
      const ref = aimOf(touch, tree)?.ref;
      const control = ref ? await sight.inspect(page, ref).catch(() => undefined) : undefined;
      const before = shownIn(page, tree);
      const submit =
        control?.form && touch.kind === "key" && touch.key === "Enter"
          ? await sight.submitOf(page, control.ref).catch(() => undefined)
          : undefined;
      // The person sees the page, and what they press there is their own yes.
      await (typing ? move(page, touch) : tabs.during(true, () => move(page, touch)));
      const holdsValue = control?.kind === "list" || (typing && control?.kind === "field");
      const value = holdsValue
        ? await at(page, control.ref)
            .evaluate(heldIn)
            .catch(() => "")
        : undefined;
      const url = sight.mask(tabs.current.url());
      return { control, submit, before, value: value && sight.mask(value), url };
    },
  };
  return driver;
}

/** The control under the pointer, or else the one that has the keyboard. */
function aimOf(touch: Touch, tree: readonly Node[]): Node | undefined {
  if (touch.kind === "click") return controlAt(tree, touch.x, touch.y);
  if (touch.kind === "scroll") return undefined;
  return flatten(tree).findLast((node) => node.active && isControl(node));
}

async function move({ mouse, keyboard }: Page, touch: Touch): Promise<void> {
  if (touch.kind === "click") return mouse.click(touch.x, touch.y);
  if (touch.kind === "text") return keyboard.type(touch.text);
  if (touch.kind === "key") return keyboard.press(touch.key);
  if (touch.kind === "scroll") return mouse.wheel(0, touch.by);
  for (const [index, [x, y]] of touch.path.entries()) {
    await mouse.move(x, y);
    if (index === 0) await mouse.down();
  }
  await mouse.up();
}

/** Runs in the page. */
function heldIn(field: Element): string {
  return field.selectedOptions?.[0]?.label ?? field.value ?? field.textContent ?? "";
}

function unreached(error: unknown): void {
  const message = messageOf(error);
  // The page sent the browser on by itself.
  if (message.includes("interrupted by another navigation")) return;
  if (message.includes("Download is starting")) {
    throw new Problem("That is a file, not a page. Use browser_download on a link to it.");
  }
  const [, code] = /net::(ERR_[A-Z_]+)/.exec(message) ?? [];
  if (!code) throw error;
  throw new Problem(`The page couldn't be opened (${code}).`);
}
