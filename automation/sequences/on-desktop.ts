/** A replay on the desktop. Each step is the action that the desktop's own tools make of it. */
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import type { Call } from "../../core/tool.ts";
import { acting, DESKTOP, digestOfSight, onDesktop, stakeOf } from "../desktop/actions.ts";
import { WORDS } from "../desktop/driver.ts";
import { windowsCalled } from "../desktop/finding.ts";
import { type Lease, TASK_LIFE } from "../desktop/lease.ts";
import type { Sight } from "../desktop/steering.ts";
import { type Check, writeTarget } from "../desktop/steps.ts";
import { type Shelf, uploadOf } from "../files/shelf.ts";
import { inOneLine, type Sequence, type WindowStep } from "./format.ts";
import type { Scene, Stage } from "./stage.ts";

export function desktopStage(
  lease: Lease,
  shelf: Shelf,
  { steps, interruptions }: Sequence & { in: "desktop" },
  call: Call,
): Stage<WindowStep, Check> {
  const { abilities, tools } = call.context;
  const all = [...steps, ...interruptions.flatMap((rule) => rule.steps ?? [])];
  const needed = all.map((step) => `desktop_${step.do === "copy" ? "clipboard" : step.do}`);
  if (!abilities.includes("desktop") || needed.some((name) => tools?.includes(name) === false)) {
    throw new Problem("That needs the desktop, which is not permitted here.");
  }
  const obstacle = lease.obstacle(call.run);
  if (obstacle) throw new Problem(obstacle);
  const holds = (check: Check) => lease.use(call, (desktop) => desktop.check(check));

  function sceneOf(sight: Sight): Scene<WindowStep, Check> {
    const shows = digestOfSight(sight);
    const isInFront = (name: string) =>
      sight.window !== undefined && windowsCalled(name, [sight.window]).length > 0;
    return {
      shows,
      holds,
      async missingAfter(step, before) {
        const presses = ["click", "press", "drag"].includes(step.do);
        const usual = { changes: presses, window: step.do === "focus" ? step.window : undefined };
        const { changes, ...check }: NonNullable<WindowStep["expect"]> = step.expect ?? usual;
        const { window, target, not } = check;
        if (window && !not && !isInFront(window)) return `${code(window)} to be in front`;
        if ((target || not) && !(await holds(check))) return code(inOneLine(check));
        return changes && shows === before ? "the window to change" : undefined;
      },
      async missingFor(step) {
        const window = "window" in step ? step.window : undefined;
        const target = "target" in step ? step.target : undefined;
        if (window && !(await holds({ window }))) return `the window ${code(window)}`;
        // Words and pictures can't be seen in a window that lies behind another.
        const hasRole = target && "name" in target && (target.role ?? WORDS) !== WORDS;
        const canTell = target && (!window || hasRole || isInFront(window));
        return canTell && !(await holds({ window, target }))
          ? code(writeTarget(target))
          : undefined;
      },
      doneOf: () => 0,
    };
  }

  return {
    places: [DESKTOP],
    life: TASK_LIFE,
    effect: "danger",
    looksFreely: false,
    failsCleanly: false,
    needsPicture: (step) => stakeOf(step) !== undefined,
    prepare: async ({ expect, ...step }) => onDesktop(lease, [], call, acting(step)),
    look: async () => sceneOf(await lease.use(call, (desktop) => desktop.look(undefined, false))),
    async screenshot() {
      const { png } = await lease.use(call, (desktop) => desktop.screenshot());
      return uploadOf(shelf, "screenshot.png", "image/png", png);
    },
  };
}
