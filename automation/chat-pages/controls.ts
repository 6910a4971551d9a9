/** A chat page's controls, on Playwright. It runs in the browser's thread, and decides nothing. */
import type { BrowserContext } from "playwright-core";
import { SECOND } from "../../core/clock.ts";
import type { PageProfile } from "../../core/config-web-model.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import type { Element } from "../browser/sight.ts";
import type { Tabs } from "../browser/tabs.ts";

const WATCHED = [
  "input",
  "busy",
  "continue",
  "newChat",
  "login",
  "captcha",
  "limit",
  "error",
] as const;

export interface Glance {
  readonly address: string;
  /** The controls that are on show. On another site's page, none counts but a sign of trouble. */
  readonly shown: readonly (typeof WATCHED)[number][];
  readonly typed: string;
  readonly answers: number;
  /** The bare words of the last answer. */
  readonly words: string;
}

export interface ChatControls {
  /** Nothing, while one page gives way to another. */
  glance(profile: PageProfile): Promise<Glance | undefined>;
  /** Both are false if the control can't be used. */
  fill(profile: PageProfile, text: string): Promise<boolean>;
  press(profile: PageProfile, control: "submit" | "continue" | "newChat"): Promise<boolean>;
  /** Each answer from that one on, as Markdown. */
  read(profile: PageProfile, from: number): Promise<string[]>;
}

const originOf = (address: string) => URL.parse(address)?.origin;

export function chatControls(tabs: Tabs): ChatControls {
  const visible = (selector: string) => tabs.current.locator(selector).filter({ visible: true });
  const isHome = ({ url }: PageProfile) => originOf(tabs.current.url()) === originOf(url);
  const limit = ({ patience }: PageProfile) => ({ timeout: Math.min(patience, 30) * SECOND });
  const worked = (step: Promise<unknown>) => step.then(() => true).catch(() => false);

  async function count(profile: PageProfile, key: (typeof WATCHED)[number] | "answer") {
    const selector = profile[key];
    if (!selector) return 0;
    const all = key === "answer" ? tabs.current.locator(selector) : visible(selector);
    return all.count().catch((error: unknown) => {
      if (!/while parsing|not a valid selector|Unknown engine/i.test(messageOf(error))) throw error;
      throw new Problem(`The browser can't read the profile's \`${key}\` selector. Correct it.`);
    });
  }

  async function glance(profile: PageProfile): Promise<Glance> {
    const counts = await Promise.all(WATCHED.map((key) => count(profile, key)));
    const home = isHome(profile);
    const shown = WATCHED.filter((key, at) => counts[at] && (home || /login|captcha/.test(key)));
    const answers = tabs.current.locator(profile.answer);
    return {
      address: tabs.current.url(),
      shown,
      answers: home ? await count(profile, "answer") : 0,
      typed: await visible(profile.input).evaluateAll(typedIn),
      words: await answers.evaluateAll((all: Element[]) => all.at(-1)?.textContent ?? ""),
    };
  }

  return {
    glance: (profile) =>
      glance(profile).catch((error: unknown) => {
        if (/context was destroyed|navigat/i.test(messageOf(error))) return undefined;
        throw error;
      }),

    fill: async (profile, text) =>
      isHome(profile) && worked(visible(profile.input).last().fill(text, limit(profile))),

    async press(profile, control) {
      const selector = profile[control];
      const target = visible(selector ?? profile.input).last();
      if (!isHome(profile)) return false;
      return worked(
        selector ? target.click(limit(profile)) : target.press("Enter", limit(profile)),
      );
    },

    async read({ answer, ignore }, from) {
      const { answerMarkdown } = await import("./answer-markdown.ts");
      const rendered = await tabs.current.locator(answer).evaluateAll(renderedIn, from);
      return rendered.map((each) => answerMarkdown(each, tabs.current.url(), ignore));
    },
  };
}

/**
 * A fooled model could carry what it has read to any site in the address of an image, which the page
 * would load as it shows the answer. Frames keep theirs, since a CAPTCHA lives in one.
 */
export async function withoutForeignImages(context: BrowserContext, origin: string) {
  await context.route(
    (url) => url.origin !== origin,
    (route, request) => {
      const isImage = /^(image|media)$/.test(request.resourceType());
      const frame = isImage ? request.frame() : undefined;
      const inChat = frame && !frame.parentFrame() && originOf(frame.url()) === origin;
      return (inChat ? route.abort() : route.continue()).catch(() => {});
    },
  );
}

declare function getComputedStyle(element: unknown): { whiteSpace: string };

/** Runs in the page, as does the next. */
function typedIn(fields: Element[]): string {
  const field = fields.at(-1);
  return field?.value ?? field?.textContent ?? "";
}

function renderedIn(answers: { innerHTML: string }[], from: number) {
  return answers.slice(from).map((answer) => ({
    html: answer.innerHTML,
    keepsSpace: /^(pre|break-spaces)/.test(getComputedStyle(answer).whiteSpace),
  }));
}
