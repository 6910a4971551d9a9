import { z } from "zod";
import { digestOf } from "../../core/digest.ts";
import { readBytes } from "../../core/disk.ts";
import { ifThere } from "../../core/held-folder.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Call, defineTool, type Tool } from "../../core/tool.ts";
import type { Fence } from "../files/fence.ts";
import { type Shelf, uploadOf } from "../files/shelf.ts";
import { acting, DESKTOP, onDesktop, type Plan, traceOf } from "./actions.ts";
import { BUTTONS, DIRECTIONS } from "./driver.ts";
import type { Lease } from "./lease.ts";
import { detailsOf, listWindows, outline } from "./outline.ts";
import { keys, readTarget, type Target, typedText, writeTarget } from "./steps.ts";

export const SET = "desktop";
const LARGEST_PICTURE = 1024 * 1024;

const word = z.string().trim().min(1).max(500);
/** A small model writes "" for what it leaves out. */
const optionalWord = z.string().trim().max(500).optional();
const window = optionalWord;

export function desktopTools(lease: Lease, fence: Fence, shelf: Shelf): Tool[] {
  function tool<Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    plan: (args: z.output<z.ZodObject<Shape>>, call: Call) => Plan,
  ): Tool {
    return defineTool({
      name: `desktop_${name}`,
      set: SET,
      description,
      arguments: z.object(shape),
      effect: "danger",
      needs: "desktop",
      activity: "Using the desktop",
      destination: (named) => (named === "" || named === DESKTOP.target ? DESKTOP : undefined),
      prepare: async (args, call) =>
        onDesktop(
          lease,
          // A program outlives the task and need show no window, so each has a card of its own.
          tools.map((each) => each.name).filter((each) => each !== "desktop_launch"),
          call,
          plan(args, call),
        ),
    });
  }

  function targetOf(written: string, { context }: Call): Target {
    const target = readTarget(written);
    if (!("name" in target) || target.role !== "picture") return target;
    const { path } = fence(target.name, "read", context);
    const bytes = ifThere(path, (held) => readBytes(held, LARGEST_PICTURE));
    if (!bytes) throw new Problem("There is no such picture. Use file_list to see what there is.");
    return { picture: bytes.toString("base64"), nth: target.nth };
  }

  const tools: Tool[] = [
    tool("windows", "List the open windows.", {}, () => ({
      card: "**List your windows?**",
      work: async (desktop) => ({
        read: listWindows(await desktop.windows()),
        receipt: "Listed the windows",
      }),
    })),
    tool(
      "read",
      "Read a window's controls. ocr reads its pixels instead.",
      { window, ocr: z.boolean().optional() },
      (args) => ({
        card: `**Read** ${args.window ? code(args.window) : "the window in front"}?`,
        async work(desktop) {
          const sight = await desktop.look(args.window, args.ocr || undefined);
          const window = args.window || sight.window?.title;
          return {
            read: outline(sight),
            receipt: `Read ${args.window ? code(args.window) : "the window in front"}`,
            // The steps that follow count on its being in front.
            trace: window ? traceOf({ do: "focus", window }, sight) : undefined,
          };
        },
      }),
    ),
    tool(
      "screenshot",
      "See the screen or a window, and send the picture.",
      { window },
      (args, { uploadLimit }) => ({
        card: `**Take a screenshot** of ${args.window ? code(args.window) : "the whole screen"}?`,
        async work(desktop) {
          const { png, box } = await desktop.screenshot(args.window);
          const image = uploadOf(shelf, "screenshot.png", "image/png", png);
          const fits = png.length <= uploadLimit;
          const fate = fits ? "It will be sent with your reply." : "This chat can't carry it.";
          const read = `${box.width}x${box.height} pixels, from ${box.x},${box.y} on the screen. ${fate}`;
          const receipt = `Took a screenshot${fits ? "" : ", which this chat can't carry"}`;
          return { read, receipt, image, files: fits ? [image] : undefined };
        },
      }),
    ),
    tool(
      "find",
      'Find a control, words, or an icon from a file: picture "icon.png".',
      { target: word, window },
      (args, call) => {
        const target = targetOf(args.target, call);
        return {
          card: `**Look for** ${code(args.target)} on your screen?`,
          state: digestOf(target),
          async work(desktop) {
            const found = await desktop.find(target, args.window);
            const lines = found.map(
              (each) =>
                writeTarget(each.name ? { role: each.role, name: each.name } : target) +
                detailsOf(each, true),
            );
            return {
              read: lines.join("\n") || "It isn't on show.",
              receipt: `Looked for ${code(args.target)}`,
            };
          },
        };
      },
    ),
    tool("focus", "Bring a window to the front.", { window: word }, (args) =>
      acting({ do: "focus", ...args }),
    ),
    tool(
      "click",
      'Click a target: button "Save", x,y or picture "icon.png".',
      {
        target: word,
        window,
        button: z.enum(BUTTONS).optional(),
        times: z.int().min(1).max(3).optional(),
        holding: keys.optional(),
      },
      (args, call) => acting({ do: "click", ...args, target: targetOf(args.target, call) }),
    ),
    tool("hover", "Rest the pointer on a target.", { target: word, window }, (args, call) =>
      acting({ do: "hover", ...args, target: targetOf(args.target, call) }),
    ),
    tool(
      "type",
      "Type text into a target, or at the cursor.",
      { text: typedText, target: optionalWord, window },
      (args, call) =>
        acting({
          do: "type",
          ...args,
          target: args.target ? targetOf(args.target, call) : undefined,
        }),
    ),
    tool("press", "Press keys, such as ctrl+s or Tab Enter.", { keys, window }, (args) =>
      acting({ do: "press", ...args }),
    ),
    tool(
      "scroll",
      "Turn the mouse wheel.",
      {
        direction: z.enum(DIRECTIONS),
        notches: z.int().min(1).max(50).optional(),
        target: optionalWord,
        window,
      },
      (args, call) =>
        acting({
          do: "scroll",
          ...args,
          target: args.target ? targetOf(args.target, call) : undefined,
        }),
    ),
    tool("drag", "Drag a target to another.", { target: word, to: word, window }, (args, call) =>
      acting({
        do: "drag",
        ...args,
        target: targetOf(args.target, call),
        to: targetOf(args.to, call),
      }),
    ),
    tool(
      "clipboard",
      "Read the clipboard, or put text on it.",
      { text: z.string().max(100_000).optional() },
      ({ text }) => (text ? acting({ do: "copy", text }) : READ_CLIPBOARD),
    ),
    tool(
      "launch",
      "Start a program. There is no shell.",
      { program: word, args: z.array(z.string()).max(100).optional() },
      (args) => acting({ do: "launch", ...args }),
    ),
  ];
  return tools;
}

const READ_CLIPBOARD: Plan = {
  card: "**Read your clipboard?**",
  work: async (desktop) => ({
    read: (await desktop.clipboard()) || "The clipboard holds no text.",
    receipt: "Read the clipboard",
  }),
};
