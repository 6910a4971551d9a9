/**
 * A replay is a chain of calls, one for each step, and so each is gated, saved and never repeated.
 * The first only asks for the whole task. Its grant names the file's hash, so an edit voids it.
 */
import type { Upload } from "../../core/channel.ts";
import { block, code, literal, unmarked } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import {
  type Action,
  type Call,
  type Failure,
  leaving,
  type Question,
  type Success,
} from "../../core/tool.ts";
import { count, shorten } from "../../core/words.ts";
import { type Position, past, START, settle, stepAt, stopped } from "./course.ts";
import { inOneLine, type Script } from "./format.ts";
import { fileOf, type Kept, refusal } from "./library.ts";
import type { Stage } from "./stage.ts";

export const RUN = "sequence_run";

interface Carried extends Position {
  readonly hash: string;
  readonly picture?: Upload;
}

export async function replay<Step extends object, Sign>(
  { name, hash }: Kept,
  script: Script<Step, Sign>,
  stage: Stage<Step, Sign>,
  args: Readonly<Record<string, unknown>>,
  call: Call,
): Promise<Action | Question | Failure> {
  const carried = call.carried as Carried | undefined;
  const places = stage.places.map((place) => place.name).join(", ");
  const whole = {
    target: `sequence:${hash}`,
    name: `${places} (sequence ${name}, version ${hash.slice(0, 8)})`,
  };
  const errand = { tools: [RUN], destinations: [whole], life: stage.life };

  async function screenshot(): Promise<Upload | undefined> {
    const picture = await stage.screenshot().catch(() => undefined);
    return picture && picture.size <= call.uploadLimit ? picture : undefined;
  }

  /** What has been done stays done, so from here on trouble is the next call's to tell. */
  async function onward(finding: () => Promise<Position>, from: Position, done: Partial<Success>) {
    const position = await finding().catch((error: unknown) => {
      if (error instanceof Problem) return stopped(from, literal(forPerson(error.message)));
      throw error;
    });
    const step = stepAt(script, position);
    const { receipt, deeds } = done;
    if (!step && !position.stop && position.captcha !== "met") {
      const met = position.met.length > 0 && count(position.met.length, "interruption");
      const steps = count(script.steps.length, "step");
      const shown = `Replayed ${code(name)}: ${steps}${met ? `, past ${met}` : ""}.`;
      return { ok: true, output: unmarked(shown), shown, receipt, deeds } as const;
    }
    const wanted = position.stop || (step && stage.needsPicture(step));
    const picture = wanted ? await screenshot() : undefined;
    const next = { tool: RUN, arguments: args, carried: { ...position, hash, picture } };
    return { ok: true, output: "The replay goes on.", receipt, deeds: deeds ?? [], next } as const;
  }

  function halt(position: Position, why: string, picture?: Upload): Failure {
    const { at, rule } = position;
    const step = stepAt(script, position);
    const where = rule
      ? `at step ${rule.at + 1} of interruption ${rule.index + 1}`
      : step
        ? `at step ${at + 1} of ${script.steps.length}`
        : "after its last step";
    const markdown = [
      `The sequence ${code(name)} stopped ${where}. ${why}`,
      step && block(lineOf(step)),
      `Nothing more was done. If this will come up again, mend the step or add a rule for it in ${code(fileOf(name))}.`,
    ];
    const files = picture && [picture];
    return { ...refusal(name, markdown.filter(Boolean).join("\n\n")), files };
  }

  function resuming(from: Position, byHand = false): Action {
    const done = { receipt: "Went on after your step" };
    return {
      ...{ target: `sequence ${name}`, effect: stage.effect, scope: whole, errand },
      card: `Go on with ${code(name)}?`,
      perform: () => onward(() => settle(script, stage, from, byHand), from, done),
    };
  }

  function refused(error: unknown): Failure {
    if (error instanceof Problem) return refusal(name, forPerson(error.message));
    throw error;
  }

  async function haltAt(position: Position, why: Failure): Promise<Failure> {
    const picture = stage.looksFreely ? await screenshot() : undefined;
    return halt(position, why.shown ?? reasonOf(why), picture);
  }

  if (!carried) {
    const card = `**Replay the sequence** ${code(name)}? Paying and deleting will still ask.\n${listing(script)}`;
    return {
      target: `sequence ${name}`,
      scope: whole,
      ...leaving(call, card),
      effect: stage.effect,
      onScreen: stage.effect === "danger",
      errand,
      perform: () =>
        onward(() => settle(script, stage, START), START, { receipt: `Began ${code(name)}` }),
    };
  }
  if (carried.hash !== hash) {
    return refusal(
      name,
      `${code(fileOf(name))} changed during the replay, so I took no more steps.`,
    );
  }
  if (carried.captcha === "met") {
    const handing = await stage.handOver?.().catch(refused);
    if (!handing) return resuming({ ...carried, captcha: "handed" });
    return "question" in handing ? handing : haltAt(stopped(carried, ""), handing);
  }
  const step = stepAt(script, carried);
  if (carried.stop || !step) return halt(carried, carried.stop ?? "", carried.picture);
  const byHand = call.answers.length > 0;
  const goOn = (done: Partial<Success>) =>
    onward(() => settle(script, stage, past(carried), byHand), past(carried), done);
  const goTo = (position: Position, done: Partial<Success>) =>
    onward(async () => position, position, done);

  const action = await stage.prepare(step).catch(refused);
  if ("question" in action) return action;
  if ("ok" in action)
    return action.trace ? resuming(past(carried), byHand) : haltAt(carried, action);

  // A step with no scope, such as going to a tab, reaches no site.
  const isNamed =
    !action.scope || stage.places.some(({ target }) => target === action.scope?.target);
  const scope = isNamed ? whole : action.scope;
  return {
    ...action,
    card: `From the sequence ${code(name)}:\n\n${action.card}`,
    files: action.files ?? (carried.picture && [carried.picture]),
    scope,
    errand: action.errand && { ...errand, destinations: isNamed || !scope ? [whole] : [scope] },
    async perform() {
      const result = await action.perform().catch((error: unknown) => {
        if (error instanceof Problem) return { ok: false, output: error.message } as const;
        throw error;
      });
      if ("question" in result) return result;
      if (result.ok && result.shown) return goTo(stopped(carried, result.shown), result);
      if (result.ok) return goOn({ receipt: "Went on in the page", ...result });
      // An interruption may have come up since the last look, and be what was in the way.
      const mayRetry = stage.failsCleanly && !carried.rule;
      const look = () => settle({ ...script, wait: 0 }, stage, carried).catch(() => carried);
      const now = mayRetry ? await look() : undefined;
      if (now?.rule) return goTo(now, { receipt: "Met an interruption" });
      const mayHandOver = stage.failsCleanly && !carried.captcha;
      const scene = mayHandOver ? await stage.look().catch(() => undefined) : undefined;
      if (scene?.hasCaptcha)
        return goTo({ ...carried, captcha: "met" }, { receipt: "Met a CAPTCHA" });
      return halt(carried, reasonOf(result), await screenshot());
    },
  };
}

function reasonOf({ output }: Failure): string {
  return literal(forPerson(shorten(typeof output === "string" ? output : output.content, 500)));
}

/** Without the sentences that tell a model which tool to call. */
function forPerson(text: string): string {
  return text.replace(/ (Call|Use) (browser|file)_[^.]*\./g, "");
}

/** All that it would do, with the variables filled in. */
function listing({ steps, interruptions }: Script<object, unknown>): string {
  const rules = interruptions.flatMap(({ when, steps: own }) =>
    own ? [`When ${inOneLine(when)}:`, ...own.map((step) => `   ${lineOf(step)}`)] : [],
  );
  return block([...steps.map((step, at) => `${at + 1}. ${lineOf(step)}`), ...rules].join("\n"));
}

function lineOf(step: object): string {
  const parts = Object.entries(step).flatMap(([key, value]: [string, unknown]) => {
    if (key === "expect" || value === undefined) return [];
    if (key === "do") return String(value);
    if (typeof value !== "object" || value === null) return `${key}=${JSON.stringify(value)}`;
    if ("picture" in value) return "a picture";
    if (!("name" in value)) return `${key}=${JSON.stringify(value)}`;
    const { role, name, nth } = value as { role?: string; name: string; nth?: number };
    return [role, JSON.stringify(name), nth && `#${nth}`].filter(Boolean).join(" ");
  });
  return parts.join(" ");
}
