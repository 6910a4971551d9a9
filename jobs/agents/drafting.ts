/** Turns what was asked for into a whole setup, or into a question about what is missing. It changes nothing. */
import { placesOf } from "../../brain/delegation/delegate-tool.ts";
import { permits } from "../../brain/gate/gate.ts";
import type { Toolbox } from "../../brain/tools/toolbox.ts";
import { describeQuietHours, parseQuietHours } from "../../brain/trust/quiet-hours.ts";
import { allowsPath, siteOf } from "../../core/bounds.ts";
import { code } from "../../core/markdown.ts";
import type { Openers } from "../../core/openers.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { type Call, type Destination, EFFECTS, type Question, type Tool } from "../../core/tool.ts";
import { isAlwaysAllowed, toolsNamed } from "../../core/tool-limits.ts";
import { shorten } from "../../core/words.ts";
import { destinationsOf, distinct } from "../control/destinations.ts";
import { checkGap } from "../control/timing.ts";
import { readWhen } from "../time/read.ts";
import { presentOf, type Schedule } from "../time/schedule.ts";
import { RUN as WORKFLOW } from "../workflows/workflow.ts";
import { answerTo, asking, TOPICS, WEB } from "./interview.ts";
import { ANY_SITE, boundsOf, type Setup } from "./policy.ts";
import type { Wishes } from "./wishes.ts";

/** Each of these starts or changes something that may do more. A workflow that is only started can't. */
const WITHHELD = ["agents", "personas", "workflows", "job_token"];
const DELEGATE = "delegate";
const NONE = /^none$/i;

export interface Draft {
  readonly setup: Setup;
  /** What `when` meant at the time. */
  readonly schedule?: Schedule;
  /** What its grant would name. */
  readonly places: readonly Destination[];
  /** Those of its tools that its effects leave no use for. */
  readonly barred: readonly string[];
}

export class Drafting {
  constructor(private readonly parts: { toolbox: Toolbox; open: Pick<Openers, "place"> }) {}

  /** What the wishes leave out stays as in `base`. Throws a `Problem` for what is impossible. */
  draft(
    base: Pick<Draft, "setup" | "schedule">,
    wishes: Wishes,
    call: Call,
    isNew: boolean,
  ): Draft | Question {
    const { context } = call;
    const was = base.setup;
    const answers = [...call.answers];
    const text = (given: string) => (NONE.test(given) ? "" : given);
    const list = (given: readonly string[]) => [...new Set(given.filter(text))];
    const objective = text(wishes.objective ?? was.objective);
    let { tools: named, autonomy = was.autonomy, sites = was.sites, when = was.when } = wishes;
    if (isNew && objective && !named && !wishes.servers) {
      named = answerTo(TOPICS.tools, answers);
      if (!named) return asking(TOPICS.tools);
    }
    const { tools, servers, depth } = this.#equipment(was, { ...wishes, tools: named }, context);
    const found = tools.flatMap((name) => this.parts.toolbox.find(name) ?? []);
    const fetches = found.some(
      ({ name, effect }) => effect === "fetch" && !was.tools.includes(name),
    );
    if (fetches && !wishes.sites && sites.length === 0) {
      const given = answerTo(TOPICS.sites, answers);
      if (!given) return asking(TOPICS.sites);
      sites = given;
    }
    // A time would mean nothing without it.
    const needsAutonomy = objective && (isNew || (!autonomy && text(wishes.when ?? "")));
    if (needsAutonomy && wishes.autonomy === undefined) {
      const given = answerTo(TOPICS.autonomy, answers);
      if (given === undefined) return asking(TOPICS.autonomy);
      autonomy = given;
    }
    if (isNew && objective && autonomy && wishes.when === undefined) {
      const given = answerTo(TOPICS.when, answers);
      if (given === undefined) return asking(TOPICS.when);
      when = given;
    }
    when = text(when);
    const reading = when && when !== was.when && readWhen(when, presentOf(call), { answers });
    if (reading && "refusal" in reading) throw new Problem(reading.refusal);
    if (reading && "question" in reading) return asking(reading);
    const schedule = reading ? reading.schedule : when ? base.schedule : undefined;
    checkGap({ kind: "task", schedule }, call);

    const folders = list(wishes.folders ?? was.folders).map((folder) =>
      was.folders.includes(folder) ? folder : this.parts.open.place(folder, context),
    );
    const hasNewFolder = folders.some((folder) => !allowsPath(boundsOf(was), folder));
    const added = found.filter(({ name }) => hasNewFolder || !was.tools.includes(name));
    const effects = wishes.effects ?? [...was.effects, ...effectsFor(added, folders)];
    // A recipient goes with the last tool that could reach them.
    const to = list(wishes.to ?? was.to).filter(
      (name) => !was.to.includes(name) || found.some((tool) => tool.destination?.(name, context)),
    );
    const setup: Setup = {
      instructions: text(wishes.instructions ?? was.instructions),
      objective,
      autonomy,
      when,
      quiet: quietIn(text(wishes.quiet ?? was.quiet)),
      tools,
      servers,
      effects: EFFECTS.filter((effect) => effects.includes(effect)),
      folders,
      sites: list(list(sites).map(siteIn)),
      to,
      wakes: wishes.wakes ?? was.wakes,
      steps: wishes.steps ?? was.steps,
      tokens: wishes.tokens ?? was.tokens,
      depth,
    };
    const bounds = boundsOf(setup);
    const kept = { ...context, bounds };

    const places = [
      ...placesOf(found, { bounds }, kept),
      ...destinationsOf({ text: objective, destinations: [] }, found, to, kept),
    ];
    const barred = found.flatMap(({ name, effect = "danger" }) =>
      effects.includes(effect) ? [] : name,
    );
    return { setup, schedule, barred, places: distinct(places) };
  }

  /** A server stands for the tools that it has now, and a depth for `delegate`. */
  #equipment(was: Setup, wishes: Wishes, context: RunContext) {
    const usable = this.parts.toolbox
      .all()
      .filter((tool) => permits(context, tool) && !isAlwaysAllowed(tool.name))
      .filter(
        ({ name, set }) =>
          name === WORKFLOW || ![name, set].some((each) => WITHHELD.includes(each)),
      );
    const web = WEB.filter((name) => usable.some((tool) => tool.name === name));
    const names = (wishes.tools ?? was.tools)
      .filter((name) => !NONE.test(name) && !isAlwaysAllowed(name))
      .flatMap((name) => (/^web$/i.test(name) ? web : name));
    // One that it has already stays, even while its server is down.
    const isExact = (name: string) =>
      was.tools.includes(name) || usable.some((tool) => tool.name === name);
    const meant = toolsNamed(
      names.filter((name) => !isExact(name)),
      usable,
    );
    const known = ["web", ...new Set(usable.map(({ name, set }) => (set === "core" ? name : set)))];
    if (meant.unknown[0] !== undefined) {
      const name = code(shorten(meant.unknown[0], 60));
      throw new Problem(`An agent can't have ${name}. It can have: ${known.join(", ")}.`);
    }
    const named = [...names.filter(isExact), ...meant.tools];
    const serverOf = (name: string) =>
      /^mcp_(.+)/.exec(this.parts.toolbox.find(name)?.set ?? "")?.[1] ??
      was.servers.find((server) => name.startsWith(`mcp_${server}_`));
    const wanted = wishes.servers?.filter((server) => !NONE.test(server));
    for (const server of wanted ?? []) {
      if (was.servers.includes(server) || named.some((name) => serverOf(name) === server)) continue;
      const its = usable.filter(({ name }) => serverOf(name) === server);
      if (its.length === 0)
        throw new Problem(`You have no MCP server called ${code(shorten(server, 60))} with tools.`);
      named.push(...its.map(({ name }) => name));
    }
    const depth = wishes.depth ?? (named.includes(DELEGATE) ? was.depth || 1 : 0);
    const tools = [...new Set([...named, DELEGATE])]
      .filter((name) => name !== DELEGATE || depth > 0)
      .filter((name) => !wanted || [undefined, ...wanted].includes(serverOf(name)))
      .sort();
    return { tools, depth, servers: [...new Set(tools.flatMap((name) => serverOf(name) ?? []))] };
  }
}

/** Writing outside the workspace, or making a job, counts as sending. */
function effectsFor(tools: readonly Tool[], folders: readonly string[]): Setup["effects"] {
  const own = tools.map(({ effect = "danger" }) => effect);
  const makesJobs = tools.some(({ name }) => name === "job_create");
  return makesJobs || (own.includes("write") && folders.length > 0) ? [...own, "send"] : own;
}

function siteIn(written: string): string {
  if (written.toLowerCase() === ANY_SITE) return ANY_SITE;
  const site = siteOf(written.replace(/^\*\./, ""));
  // A bare word would stand for a whole top-level domain.
  if (site && /[.:]|^localhost$/.test(site)) return site;
  throw new Problem(
    `${code(shorten(written, 60))} isn't a site. Name one as example.com, or say "any".`,
  );
}

function quietIn(written: string): string {
  const hours = parseQuietHours(written);
  if (hours || !written) return hours ? describeQuietHours(hours) : "";
  throw new Problem('Give its quiet hours as "22:00-07:00", or "none".');
}
