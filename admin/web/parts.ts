/** What pages are put together from. */
import { moment } from "../../core/words.ts";
import { type Content, type Html, html } from "./html.ts";
import type { Visit } from "./page.ts";

export type Tone = "good" | "warn" | "bad" | "plain";
type Values = Readonly<Record<string, string | number>>;

export function card(title: Content, content: Content, aside?: Content): Html {
  return html`<section class="card"><div class="heading"><h2>${title}</h2>${aside}</div>${content}</section>`;
}

export function badge(tone: Tone, words: string): Html {
  return html`<span class="badge ${tone}">${words}</span>`;
}

const STATES: Record<string, [Tone, string]> = {
  up: ["good", "Working"],
  down: ["bad", "Down"],
  starting: ["warn", "Starting"],
  untried: ["plain", "Not tried yet"],
};

export function stateBadge(state: string): Content {
  return badge(...(STATES[state] ?? ["plain", state]));
}

export function hint(words: Content): Html {
  return html`<p class="hint">${words}</p>`;
}

export interface Row {
  readonly title: Content;
  readonly detail?: Content;
  /** Badges and buttons, which stand beside it or, on a phone, below. */
  readonly end?: Content;
}

export function rows(list: readonly Row[], ifNone: Content): Html {
  if (list.length === 0) return html`<p class="empty">${ifNone}</p>`;
  const items = list.map(
    ({ title, detail, end }) =>
      html`<li><div class="about"><div class="title">${title}</div>${detail && html`<div class="hint">${detail}</div>`}</div>${end && html`<div class="end">${end}</div>`}</li>`,
  );
  return html`<ul class="rows">${items}</ul>`;
}

/** `action` is one of the page's own, or a path. */
export function form(
  visit: Visit,
  action: string,
  values: Values,
  content: Content,
  looks = "fields",
): Html {
  const path = action.startsWith("/") ? action : `${visit.path.replace(/\/$/, "")}/${action}`;
  const hidden = Object.entries({ ...values, csrf: visit.csrf }).map(
    ([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`,
  );
  return html`<form class="${looks}" method="post" action="${path}">${hidden}${content}</form>`;
}

export function button(
  visit: Visit,
  action: string,
  label: Content,
  values: Values = {},
  looks: "" | "primary" | "danger" | "quiet" = "",
): Html {
  return form(visit, action, values, html`<button class="${looks}">${label}</button>`, "inline");
}

/** For what can't be undone: the button appears only once the first step has been opened. */
export function inTwoSteps(label: string, warning: string, button: Html): Html {
  return html`<details><summary>${label}…</summary><div class="stack">${hint(warning)}${button}</div></details>`;
}

/** Tells apart the buttons of a list, for someone who hears only the button. */
export function labelFor(label: string, subject: string): Html {
  return html`${label}<span class="unseen"> ${subject}</span>`;
}

export function field(
  label: string,
  name: string,
  { value = "", type = "text", example = "", required = false, help = "" as Content } = {},
): Html {
  return html`<label><span>${label}</span><input name="${name}" type="${type}" value="${value}" placeholder="${example}" autocomplete="off"${required && html` required`}>${help && html`<small>${help}</small>`}</label>`;
}

export function choice(
  label: string,
  name: string,
  options: readonly (readonly [value: string, label: string])[],
  chosen?: string,
): Html {
  const list = options.map(
    ([value, words]) =>
      html`<option value="${value}"${value === chosen && html` selected`}>${words}</option>`,
  );
  return html`<label><span>${label}</span><select name="${name}">${list}</select></label>`;
}

export function tick(label: string, name: string, on = false): Html {
  return html`<label class="tick"><input type="checkbox" name="${name}"${on && html` checked`}> ${label}</label>`;
}

export function link(path: string, query: Values, label: Content): Html {
  const search = new URLSearchParams(
    Object.entries(query).map(([name, value]): [string, string] => [name, String(value)]),
  );
  return html`<a href="${path}${search.size > 0 && `?${search}`}">${label}</a>`;
}

interface Tab {
  readonly title: string;
  readonly href: string;
  readonly isOpen: boolean;
}

/** `label` is for a screen reader. */
export function tabs(label: string, list: readonly Tab[]): Html {
  const links = list.map(
    ({ title, href, isOpen }) =>
      html`<li><a href="${href}"${isOpen && html` aria-current="page"`}>${title}</a></li>`,
  );
  return html`<nav class="tabs" aria-label="${label}"><ul>${links}</ul></nav>`;
}

export function time({ person }: Visit, at: number): Html {
  return html`<time datetime="${new Date(at).toISOString()}">${moment(at, person.timezone)}</time>`;
}

export const PAGE_SIZE = 30;

/** How many rows come before the page that is asked for. */
export function skipped(visit: Visit): number {
  return (pageOf(visit) - 1) * PAGE_SIZE;
}

export function pager(visit: Visit, more: boolean, query: Values = {}): Content {
  const page = pageOf(visit);
  const to = (other: number, label: string) => link(visit.path, { ...query, page: other }, label);
  return (
    (more || page > 1) &&
    html`<p class="pager">${page > 1 && to(page - 1, "← Previous")}${more && to(page + 1, "Next →")}</p>`
  );
}

function pageOf(visit: Visit): number {
  return /^[1-9]\d{0,5}$/.test(visit.field("page")) ? Number(visit.field("page")) : 1;
}
