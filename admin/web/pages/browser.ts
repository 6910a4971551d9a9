/** A page that a run has handed over: its person sees pictures of it, and clicks and types in it. */
import express, { type Response } from "express";
import { z } from "zod";
import { type HandedPage, KEYS, type PageHandedTo, WINDOW } from "../../../core/handed-page.ts";
import { Problem } from "../../../core/problem.ts";
import { holderOf } from "../entrance.ts";
import { html } from "../html.ts";
import type { Page } from "../page.ts";
import { card, hint, tick } from "../parts.ts";

const NOTHING = "No page is waiting for you.";
const x = z.number().min(0).max(WINDOW.width);
const y = z.number().min(0).max(WINDOW.height);
const touchSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("click"), x, y }),
  z.object({
    kind: z.literal("drag"),
    path: z
      .array(z.tuple([x, y]))
      .min(2)
      .max(200),
  }),
  z.object({ kind: z.literal("text"), text: z.string().min(1).max(2000) }),
  z.object({ kind: z.literal("key"), key: z.enum(KEYS) }),
  z.object({ kind: z.literal("scroll"), by: z.number().min(-5000).max(5000) }),
]);

export function browserPage({ handedTo }: { handedTo: PageHandedTo }): Page {
  async function using(response: Response, work: (page: HandedPage) => Promise<void>) {
    const page = handedTo(holderOf(response).person.id);
    if (!page) return void response.status(410).json({ say: NOTHING });
    await work(page).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
      response.status(409).json({ say: error.message });
    });
  }

  return {
    path: "/browser",
    title: "Browser",
    script: "browser.js",
    style: "browser.css",
    hidden: ({ id }) => !handedTo(id),
    greets: ({ id }) => handedTo(id) !== undefined,
    view({ person }) {
      const { task, ending = "When you have finished, press Done in the chat." } =
        handedTo(person.id) ?? {};
      if (!task) {
        const when = "When Reeve meets a sign-in or a CAPTCHA, it asks you to come here.";
        return card(NOTHING, hint(when));
      }
      return card(
        task,
        html`${hint(`Click in the picture, and type. What you type goes to the site, and no model sees a password. ${ending}`)}
<p id="address" class="address"></p>
<p id="trouble" class="notice bad" role="alert" hidden></p>
<div class="fitting">${hint("Swipe to move about in the picture.")}${tick("Fit the whole page, to drag in it", "fit")}</div>
<div id="window"><canvas id="screen" width="${WINDOW.width}" height="${WINDOW.height}" tabindex="0" role="img" aria-label="The page in Reeve's browser"></canvas></div>
<form id="typing" class="typing">
  <label><span>Or type for the field that you clicked here</span><input name="text" type="password" autocomplete="off"></label>
  <button class="primary">Type it</button>
</form>
<div class="keys">${["Enter", "Tab", "Backspace"].map((key) => html`<button data-key="${key}">${key}</button>`)}<button data-by="-500">Scroll up</button><button data-by="500">Scroll down</button></div>`,
      );
    },
    routes(router) {
      router.get("/screen", (_request, response) =>
        using(response, async (page) => {
          const { picture, origin } = await page.see();
          response.set("X-Origin", origin).type("jpeg").send(Buffer.from(picture));
        }),
      );
      router.post("/touch", express.json({ limit: "16kb" }), (request, response) =>
        using(response, async (page) => {
          const { data: touch } = touchSchema.safeParse(request.body);
          if (!touch) throw new Problem("That can't be done in a page.");
          await page.touch(touch);
          response.json({});
        }),
      );
    },
  };
}
