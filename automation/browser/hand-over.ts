/** At a sign-in or a CAPTCHA the run waits, and its person finishes the step on the admin page. */
import { z } from "zod";
import type { HandedPage, Touch } from "../../core/handed-page.ts";
import { code } from "../../core/markdown.ts";
import type { Call, Question, Tool } from "../../core/tool.ts";
import { defineTool, type Failure, failure } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import type { Broker, Lease } from "./broker.ts";
import type { Browsing } from "./browsing.ts";
import { type Driver, lostAsProblem } from "./driver.ts";
import { afterOf } from "./wording.ts";

const DONE = "Done";
const GIVE_UP = "Give up";

export const TASKS = {
  login: "sign in",
  captcha: "answer a CAPTCHA",
  other: "do a step that I can't",
};

export const takes = (answer: string) => /^(done|give up)\W*$/i.test(answer.trim());

export function handOver(lease: Lease, address: string, why: keyof typeof TASKS): Question {
  const host = shorten(URL.parse(address)?.host ?? "", 200);
  lease.handOver = { task: `Reeve needs you to ${TASKS[why]} at ${host}.` };
  const where =
    lease.profile === "chrome"
      ? "Do it in the tab that I opened in your Chrome."
      : "Send /admin and follow its link: the Browser page lets you click and type there. Don't send a password in this chat.";
  return {
    question: `I need you to ${TASKS[why]} at ${code(host)}. ${where} Then tell me here.`,
    options: [DONE, GIVE_UP],
    amends: true,
  };
}

/** Once the person has answered. It fails only if they gave up. */
export function takeBack(lease: Lease, { answers }: Call): Failure | undefined {
  lease.handOver = undefined;
  const gaveUp = /^give up/i.test(answers.at(-1)?.trim() ?? "");
  return gaveUp
    ? failure("The person gave up on that step. Stop, and say what is left.")
    : undefined;
}

export function byHand(driver: Driver) {
  return {
    async see() {
      const seen = Promise.all([driver.screenshot(), driver.address()]);
      const [picture, address] = await seen.catch(lostAsProblem);
      return { picture, origin: URL.parse(address)?.origin ?? "" };
    },
    touch: (touch: Touch) => driver.touch(touch).catch(lostAsProblem),
  };
}

export function pageHandedTo(person: string, broker: Broker): HandedPage | undefined {
  const lease = broker.handedTo(person);
  if (!lease?.handOver) return undefined;
  const { driver, handOver } = lease;
  const page = byHand(driver);
  return {
    task: handOver.task,
    see: page.see,
    async touch(touch) {
      broker.renew(lease);
      const touched = await page.touch(touch);
      handOver.onTouch?.(touch, touched);
    },
  };
}

export function handOverTool(browsing: Browsing): Tool {
  return defineTool({
    name: "browser_hand_over",
    set: "browser",
    description: "Have the person do a sign-in or a CAPTCHA on the open page, and wait for them.",
    arguments: z.object({}),
    effect: "read",
    needs: "web",
    activity: "Handing the page over",
    takes,
    async prepare(_none, call) {
      const lease = browsing.lease(call);
      const gaveUp = takeBack(lease, call);
      if (gaveUp) return gaveUp;
      const view = await browsing.look(call, lease);
      if (call.answers.length === 0) {
        const why = view.hasCaptcha ? "captcha" : view.asksPassword ? "login" : "other";
        return handOver(lease, view.url, why);
      }
      return {
        target: view.url,
        card: `Go on at ${code(view.url)}`,
        ...(lease.profile === "chrome" && browsing.terms(call, "chrome", view.url)),
        perform: async () => ({
          ok: true,
          output: browsing.show(call, lease, view, 0, "The person is done."),
          trace: { place: lease.profile, step: { do: "hand_over" }, after: afterOf(view) },
        }),
      };
    },
  });
}
