/** The watchdog's rules: each has a form of its own, and one more adds a rule. */
import { nameOf } from "../../../../core/config-models.ts";
import type { Config } from "../../../../core/config-schema.ts";
import type { Rule } from "../../../../core/config-watchdog.ts";
import { code } from "../../../../core/markdown.ts";
import { Problem } from "../../../../core/problem.ts";
import { type Html, html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { button, card, form, hint, labelFor } from "../../parts.ts";
import { type Changing, forForm, save, submit } from "./changing.ts";
import { type Form, fillIn, inputs } from "./fields.ts";
import { type Kind, oneOf, TEXT, VARIABLES, WHOLE } from "./kinds.ts";
import type { Panel } from "./page.ts";

const BACK = "/settings?tab=Watchdog";

const DOINGS: Record<Rule["do"], string> = {
  alert: "Alert me",
  prompt: "Give the model a recovery prompt",
  diagnose: "Have the cheap model diagnose it",
  command: "Run a registered command",
  switch: "Switch the model",
};

const PHRASES: Kind = {
  show: (value) => (Array.isArray(value) ? value.join("; ") : ""),
  read: (text) => text.split(";").flatMap((phrase) => phrase.trim() || []),
};

/** A field shows no line break, and what it would hand back must not count as a change. */
const ONE_LINE: Kind = { ...TEXT, show: (value) => TEXT.show(value).replace(/\s*\n\s*/g, " ") };

function formAt(at: number, { models, shell }: Config): Form {
  const among = (names: string[]): Kind => ({ ...TEXT, suggestions: () => names });
  return {
    path: ["watchdog", at],
    fields: [
      { key: "name", label: "Name", required: true },
      {
        key: "when",
        label: "Phrases",
        kind: PHRASES,
        required: true,
        example: "connection refused; timed out",
        help: "Whole words in any case, with semicolons between the phrases.",
      },
      {
        key: "in",
        label: "Look in",
        kind: oneOf(
          ["both", "Answers and failures"],
          ["answers", "The model's answers"],
          ["failures", "Tools' failures"],
        ),
      },
      { key: "do", label: "Then", kind: oneOf(...Object.entries(DOINGS)) },
      {
        key: "text",
        label: "Text",
        kind: ONE_LINE,
        help: "For a prompt, an alert or a diagnosis. {line} is the line, and {trigger} the phrase.",
      },
      { key: "model", label: "Model", kind: among(models.map(nameOf)), help: "For a switch." },
      {
        key: "command",
        label: "Command",
        kind: among(shell.commands.map(({ name }) => name)),
        help: "One under shell.commands in config.yaml.",
      },
      { key: "arguments", label: "Its arguments", kind: VARIABLES, example: "reason={line}" },
      {
        key: "cooldown",
        label: "Minutes before it may fire again",
        kind: WHOLE,
        example: "10, or 0 for a prompt or a switch",
        advanced: true,
      },
    ],
  };
}

export function watchdogPanel(parts: Changing): Panel {
  const { settings } = parts;

  /** By name, so that a page which was left open never changes another rule. */
  function placeOf(visit: Visit, { watchdog }: Config): number {
    const name = visit.field("rule");
    const at = name ? watchdog.findIndex((rule) => rule.name === name) : watchdog.length;
    if (at < 0) throw new Problem("That rule has gone meanwhile. Look again.");
    return at;
  }

  return {
    tab: "Watchdog",
    view(visit) {
      const config = settings.current();
      const editor = (at: number, rule: string, label: Html) =>
        form(
          visit,
          "save-rule",
          { rule },
          [inputs(formAt(at, config), config), submit(label)],
          "stack",
        );
      const rules = config.watchdog.map((rule, at) =>
        card(
          rule.name,
          [
            hint(`${DOINGS[rule.do]}, on ${rule.when.map((each) => `“${each}”`).join(" or ")}.`),
            html`<details><summary>${labelFor("Change", rule.name)}</summary>${editor(at, rule.name, labelFor("Save", rule.name))}</details>`,
          ],
          button(visit, "drop-rule", labelFor("Remove", rule.name), { rule: rule.name }, "danger"),
        ),
      );
      return [
        rules,
        card("Add a rule", [
          hint(
            "A rule looks out for a phrase in what the model answers, or in a tool's failure. Whatever it starts asks you first, wherever Reeve itself would have to.",
          ),
          editor(rules.length, "", labelFor("Add", "rule")),
        ]),
      ];
    },
    actions: {
      "save-rule": (visit) =>
        forForm(formAt(0, settings.current()), async () => {
          await save(parts, visit, (draft, before) =>
            fillIn(settings, formAt(placeOf(visit, before), before), visit, draft, before),
          );
          return { say: "Saved. It holds from now on.", go: BACK };
        }),
      async "drop-rule"(visit) {
        await save(parts, visit, (draft, before) =>
          draft.set(["watchdog", placeOf(visit, before)], undefined),
        );
        return { say: `The rule ${code(visit.field("rule"))} is removed.`, go: BACK };
      },
    },
  };
}
