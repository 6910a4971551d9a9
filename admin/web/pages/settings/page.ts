/** The owner's settings. Each change is written to config.yaml, and holds at once. */
import type { Models } from "../../../../brain/models/model.ts";
import type { People } from "../../../../brain/trust/people.ts";
import { Problem } from "../../../../core/problem.ts";
import type { Secrets } from "../../../../core/secrets.ts";
import type { Edit } from "../../../../core/settings.ts";
import { type Content, html } from "../../html.ts";
import type { Page, Visit } from "../../page.ts";
import { button, card, form, hint, labelFor, tabs } from "../../parts.ts";
import { type Changing, forForm, save, submit } from "./changing.ts";
import { channelsPanel } from "./channels.ts";
import { fillIn, inputs } from "./fields.ts";
import { grantsPanel } from "./grants.ts";
import { loginsPanel } from "./logins.ts";
import { modelsPanel } from "./models.ts";
import { moving } from "./moving.ts";
import { secretsPanel } from "./secrets.ts";
import { type Section, type SectionParts, sectionsFor } from "./sections.ts";
import { watchdogPanel } from "./watchdog.ts";

const PATH = "/settings";
const FIRST_TABS = ["General", "Models", "Channels"];

const pathTo = (tab: string) => `${PATH}?tab=${encodeURIComponent(tab)}`;

/** A part of a tab. Plain keys need none of their own: they are an entry in `sections.ts`. */
export interface Panel extends Pick<Page, "actions"> {
  readonly tab: string;
  view(visit: Visit): Content;
}

export function settingsPage(
  parts: Changing & SectionParts & { models: Models; secrets: Secrets; people: People },
): Page {
  const { settings } = parts;

  function panelOf(section: Section): Panel {
    const { tab, title, about, path } = section;
    const action = title.toLowerCase().replaceAll(" ", "-");

    async function act(visit: Visit) {
      const edit: Edit = (draft, before) => {
        const key = section.switch;
        if (!key || visit.field(key)) fillIn(settings, section, visit, draft, before);
        else if (visit.field(`was.${key}`)) draft.set(path, undefined);
      };
      const before = settings.current();
      await section.check?.(settings.preview(edit).config);
      const keys = await save(parts, visit, edit);
      const say = keys.length > 0 ? "Saved. It holds from now on." : "Nothing was changed.";
      return section.outcome?.(visit, before) ?? { say, go: pathTo(tab) };
    }

    return {
      tab,
      view(visit) {
        const fields = [inputs(section, settings.current()), submit(labelFor("Save", title))];
        return card(title, [
          hint(about),
          section.state?.(visit),
          form(visit, action, {}, fields, "stack"),
        ]);
      },
      actions: { [action]: (visit) => forForm(section, () => act(visit)) },
    };
  }

  function editedByHand(visit: Visit): Content {
    try {
      return (
        settings.isEdited() &&
        html`<div class="notice warn"><p>config.yaml has been edited since Reeve read it. The edit takes effect with the next change here.</p>${button(visit, "reload", "Apply it now")}</div>`
      );
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return html`<div class="notice bad"><p class="prose">Reeve goes on with the settings that it had, and saves none until this is put right:\n${error.message}</p></div>`;
    }
  }

  const panels = [
    modelsPanel(parts),
    channelsPanel(parts),
    grantsPanel(parts),
    loginsPanel(parts),
    ...sectionsFor(parts).map(panelOf),
    watchdogPanel(parts),
    secretsPanel(parts),
  ];
  const titles = [...new Set([...FIRST_TABS, ...panels.map(({ tab }) => tab)])];

  return {
    path: PATH,
    title: "Settings",
    needs: "manage",
    script: "setup.js",
    style: "setup.css",
    view(visit) {
      const open = titles.find((tab) => tab === visit.field("tab")) ?? titles[0];
      const links = titles.map((title) => ({ title, href: pathTo(title), isOpen: title === open }));
      return [
        editedByHand(visit),
        tabs("Kinds of settings", links),
        panels.filter(({ tab }) => tab === open).map((panel) => panel.view(visit)),
      ];
    },
    actions: {
      ...Object.fromEntries(panels.flatMap(({ actions = {} }) => Object.entries(actions))),
      async reload(visit) {
        const [before, move] = [settings.current(), moving(parts)];
        await move.check?.(settings.preview(() => {}).config);
        await save(parts, visit, () => {});
        return move.outcome?.(visit, before) ?? "Reeve now runs as config.yaml says.";
      },
    },
  };
}
