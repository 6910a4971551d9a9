/** The tools that change nothing at a site. They need no card, except in the person's own Chrome. */
import { z } from "zod";
import type { Upload } from "../../core/channel.ts";
import { code } from "../../core/markdown.ts";
import {
  type Action,
  type Call,
  defineTool,
  failure,
  type Result,
  type Tool,
} from "../../core/tool.ts";
import { type Shelf, uploadOf } from "../files/shelf.ts";
import type { Lease } from "./broker.ts";
import type { Browsing } from "./browsing.ts";
import type { Driver, View } from "./driver.ts";
import { afterOf } from "./wording.ts";

/** Takes a screenshot, and keeps it where no tool can swap it. */
export type Camera = (lease: Lease) => Promise<Upload>;

export async function photograph(driver: Driver, shelf: Shelf): Promise<Upload> {
  return uploadOf(shelf, "page.jpg", "image/jpeg", await driver.screenshot());
}

const LOOKS = { set: "browser", effect: "read", needs: "web", activity: "Reading a page" } as const;

export function lookingTools(browsing: Browsing, camera: Camera): Tool[] {
  async function looking(call: Call, what: string, work: (lease: Lease) => Promise<Result>) {
    const lease = browsing.lease(call);
    const perform = () => browsing.read(call, lease, () => work(lease));
    if (lease.profile !== "chrome") return { target: "the open page", card: what, perform };
    const { url } = await browsing.look(call, lease);
    const card = `${what} at ${code(url)} in your own Chrome`;
    return { target: url, card, ...browsing.terms(call, "chrome", url), perform } satisfies Action;
  }

  const shown = (call: Call, lease: Lease, view: View, part = 0): Result => ({
    ok: true,
    output: browsing.show(call, lease, view, part),
  });

  const read = defineTool({
    ...LOOKS,
    name: "browser_read",
    description: "Read the open page again. find: only the lines with these words.",
    arguments: z.object({ find: z.string().optional() }),
    prepare: ({ find = "" }, call) =>
      looking(call, "Read the page", async (lease) => {
        const view = await browsing.look(call, lease);
        const has = (at: number) => view.lines[at]?.text.toLowerCase().includes(find.toLowerCase());
        // A price or a button tends to follow the name that was looked for.
        const lines = view.lines.filter((_line, at) => has(at) || has(at - 1) || has(at - 2));
        return shown(call, lease, { ...view, lines });
      }),
  });

  const scroll = defineTool({
    ...LOOKS,
    name: "browser_scroll",
    description: "Show the next or the previous part of the page.",
    arguments: z.object({ direction: z.enum(["down", "up"]).optional() }),
    prepare: ({ direction }, call) =>
      looking(call, "Scroll the page", async (lease) => {
        const part = Math.max(0, browsing.notes(call).part + (direction === "up" ? -1 : 1));
        const lines = browsing.parts(call, await browsing.look(call, lease))[part];
        // Past the last part it goes to the very end, where a page may load more.
        await lease.driver.scroll(lines?.find(({ ref }) => ref)?.ref);
        return shown(call, lease, await browsing.look(call, lease), part);
      }),
  });

  const tabs = defineTool({
    ...LOOKS,
    name: "browser_tabs",
    description: "Go to a tab by its number, or close it.",
    arguments: z.object({ tab: z.int().min(1), close: z.boolean().optional() }),
    prepare: ({ tab, close }, call) =>
      looking(call, `${close ? "Close" : "Go to"} tab ${tab}`, async (lease) => {
        const isLast = close && tab === 1 && (await lease.driver.look()).tabs.length === 1;
        if (isLast) {
          await lease.end("Its last tab was closed.");
          return { ok: true, output: "That was the last tab, so the browser is closed." };
        }
        await lease.driver.tab(tab - 1, close);
        const view = await browsing.look(call, lease);
        const step = { do: "tabs", tab, close };
        return {
          ...shown(call, lease, view),
          trace: { place: lease.profile, step, after: afterOf(view) },
        };
      }),
  });

  const screenshot = defineTool({
    ...LOOKS,
    name: "browser_screenshot",
    description: "Send the person a picture of the page.",
    arguments: z.object({}),
    prepare: (_none, call) =>
      looking(call, "Take a screenshot", async (lease) => {
        await browsing.look(call, lease);
        const file = await camera(lease);
        if (file.size > call.uploadLimit) return failure("This chat can't carry the picture.");
        const output = "It will be sent with your reply.";
        return { ok: true, output, receipt: "Attached a screenshot", files: [file] };
      }),
  });

  return [read, scroll, tabs, screenshot];
}
