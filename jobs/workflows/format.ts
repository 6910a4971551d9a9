/** Reads a workflow's file. Whatever is wrong with it is told by its line. */
import { LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { locate, syntaxFault } from "../../core/config.ts";
import { literal } from "../../core/markdown.ts";
import { nearest } from "../../core/nearest.ts";
import { namesIn } from "../../core/variables.ts";
import { missingVariables, textsWithin } from "./paths.ts";
import { heading, KINDS, LISTS } from "./schema.ts";
import { type Fault, quote, refuse, type Step, type Workflow } from "./workflow.ts";

const MAX_STEPS = 100;
const MARKS_IN_A_PHRASE = 3;
const MAX_DEPTH = 100;
/** What other template languages allow, such as `{{item.title}}`. It would be sent as it stands. */
const EXPRESSION = /(?<!\\)\{\{(?!\s*\w+\s*\}\})\s*\p{L}[^{}]*\}\}/u;

type Path = readonly PropertyKey[];

/** A step's place, with those of the steps in each of its lists. */
interface Branching {
  readonly at: number;
  readonly lists: Partial<Record<(typeof LISTS)[number], Branching[]>>;
}

/** Throws a `Problem`, in Markdown, that may quote the file. */
export function parseWorkflow(text: string): Workflow {
  const { values, lineOf } = yamlIn(text);
  const faults: Fault[] = [];
  const steps: Step[] = [];
  const fault = (path: Path, fix: string) => void faults.push({ line: lineOf(path), fix });

  function parsed<Value>(schema: z.ZodType<Value>, given: unknown, path: Path): Value | undefined {
    const { data, error } = schema.safeParse(given);
    for (const issue of error?.issues ?? []) {
      const where = [...path, ...issue.path];
      if (issue.code === "unrecognized_keys") {
        for (const key of issue.keys)
          fault([...where, key], unknown("key", key, issue.message.split(", ")));
      } else {
        const key = issue.path.findLast((each) => typeof each === "string");
        fault(where, `For ${key ? quote(key) : "the file"}, ${literal(issue.message)}.`);
      }
    }
    return data;
  }

  function read(list: readonly unknown[], above: Path, loop?: number): Branching[] {
    return list.flatMap((given, index) => {
      const path = [...above, index];
      const words = typeof given === "object" && given ? Object.keys(given) : [String(given)];
      const schema = KINDS[words.find((word) => Object.hasOwn(KINDS, word)) ?? ""];
      const stray = words.find((word) => word !== "name") ?? "name";
      if (!schema) fault(path, unknown("step", stray, Object.keys(KINDS)));
      const written =
        schema && parsed(schema, typeof given === "string" ? { [given]: null } : given, path);
      if (!written) return [];
      const { then, else: otherwise, steps: round, on_failure, ...step } = written;
      const at = steps.push({ ...step, line: lineOf(path), next: 0, loop }) - 1;
      const [expression] = textsWithin(step).flatMap((each) => EXPRESSION.exec(each) ?? []);
      if (expression)
        fault(
          path,
          `${quote(expression)} isn't a variable. Write one name alone, or ${quote("\\{{")} for the signs themselves.`,
        );
      if (at === MAX_STEPS) fault(path, `A workflow has at most ${MAX_STEPS} steps.`);
      const lists = LISTS.map((key) => [
        key,
        read(written[key] ?? [], [...path, key], round ? at : loop),
      ]);
      return { at, lists: Object.fromEntries(lists) };
    });
  }

  /** Returns the place at which the list begins. */
  function link(list: readonly Branching[] = [], end: number): number {
    return list.reduceRight((after, { at, lists }) => {
      const step = steps[at] as Step;
      step.next = step.kind === "end" ? steps.length : link(lists.then, after);
      if (step.kind === "branch") step.other = link(lists.else, after);
      if (step.kind === "for_each") step.other = link(lists.steps, at);
      if (lists.on_failure?.length) step.other = link(lists.on_failure, after);
      return at;
    }, end);
  }

  if (values === null) refuse([{ line: 1, fix: "It is empty. Begin with `steps:`." }]);
  const top = parsed(heading, values, []);
  const tree = read(top?.steps ?? [], ["steps"]);
  refuse(faults);
  link(tree, steps.length);
  const { description, phrase, to = [] } = top ?? {};
  const variables = top?.variables ?? {};
  const badPhrase = phrase && phraseFault(phrase, variables);
  if (badPhrase) fault(["phrase"], badPhrase);
  refuse([...faults, ...steps.flatMap((step, at) => jump(step, at, steps))]);
  const places = to.map((name, at) => ({ name, line: lineOf(["to", at]) }));
  const workflow = { description, phrase, variables, to: places, steps };
  refuse(
    missingVariables(workflow, 0, Object.keys(variables)).map(({ line, name }) => ({
      line,
      fix: `${quote(name)} may have no value here. List it under \`variables\`, or \`save\` it on every way to this step.`,
    })),
  );
  return workflow;
}

/** Points a `go_to` at its step. Only one that goes back can make a cycle, so that one needs a bound. */
function jump(step: Step, at: number, steps: readonly Step[]): Fault[] {
  const wrong = (fix: string) => [{ line: step.line, fix }];
  const called = (name: string) => steps.findIndex((each) => each.name === name);
  if (step.name && called(step.name) !== at)
    return wrong(`Two steps are called ${quote(step.name)}.`);
  if (step.kind !== "go_to") return [];
  step.next = called(step.text);
  if (step.next < 0) return wrong(`No step has the \`name\` ${quote(step.text)}.`);
  if (steps[step.next]?.loop !== step.loop)
    return wrong("A `go_to` can't lead into or out of a `for_each`.");
  if (step.next > at || step.times) return [];
  return wrong("This could go round for ever. Say how often it may go back, as in `times: 3`.");
}

function phraseFault(phrase: string, variables: Workflow["variables"]): string | undefined {
  const names = namesIn(phrase);
  if (!/^[\p{L}\p{N}]/u.test(phrase)) return "Begin the phrase with a word.";
  if (names.length > MARKS_IN_A_PHRASE)
    return `A phrase holds at most ${MARKS_IN_A_PHRASE} variables.`;
  const stray = names.find((name) => !Object.hasOwn(variables, name));
  if (stray) return `List ${quote(stray)} under \`variables\`.`;
  const [needed] =
    Object.entries(variables).find(([name, usual]) => usual === null && !names.includes(name)) ??
    [];
  return needed && `Put ${quote(`{{${needed}}}`)} in the phrase, or give it a usual value.`;
}

function unknown(what: string, word: string, known: readonly string[]): string {
  const meant = nearest(word, known);
  const hint = meant
    ? `Did you mean ${quote(meant)}?`
    : `There are: ${known.map(quote).join(", ")}.`;
  return `There is no ${what} ${quote(word)}. ${hint}`;
}

function yamlIn(text: string) {
  const lineCounter = new LineCounter();
  // Text copied from a web page has no-break spaces where it seems to have spaces.
  const source = text.replaceAll("\u00a0", " ").replace(/\r\n?/g, "\n");
  const document = parseDocument(source, { lineCounter, logLevel: "error", stringKeys: true });
  const lineAt = (offset = 0) =>
    lineCounter.linePos(Math.min(offset, source.trimEnd().length)).line;
  const syntax = syntaxFault(document, source);
  if (syntax) {
    const line = lineAt(syntax.offset);
    const isBare = /(?:[:[,]|^\s*-)\s*\{\{/.test(source.split("\n")[line - 1] ?? "");
    refuse([
      {
        line,
        fix: isBare
          ? "Put quotes around a value that starts with `{{`."
          : `${literal(syntax.fix)}.`,
      },
    ]);
  }
  visit(document, {
    // One can hold itself, and the card is to show each step where it happens.
    Alias: (_, { range }) =>
      refuse([{ line: lineAt(range?.[0]), fix: "Write it out in full, without `*`." }]),
    Collection(_, { range }, { length }) {
      if (length > MAX_DEPTH)
        refuse([{ line: lineAt(range?.[0]), fix: "It is nested too deeply." }]);
    },
    Scalar(_, node) {
      // A phone number or a code such as 007 is not to lose anything by being read as a number.
      if (typeof node.value === "number" && String(node.value) !== node.source)
        node.value = node.source;
    },
  });
  return {
    values: document.toJS() as unknown,
    lineOf: (path: Path) => lineAt(locate(document, path).offset),
  };
}
