/**
 * A form for keys of the config. Only what the person changed is written, so a default stays a
 * default and a page that was left open undoes nothing. No credential is ever put into a page.
 */
import { type Draft, type Path, valueAt } from "../../../../core/config-draft.ts";
import type { Config } from "../../../../core/config-schema.ts";
import { Problem } from "../../../../core/problem.ts";
import type { Settings } from "../../../../core/settings.ts";
import { type Content, type Html, html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { type Kind, TEXT } from "./kinds.ts";

export interface Field {
  /** Under the form's own path, such as "imap.host". */
  readonly key: string;
  readonly label: string;
  readonly help?: Content;
  readonly example?: string;
  readonly kind?: Kind;
  readonly required?: true;
  /** Folded away until it is asked for. */
  readonly advanced?: true;
  /** Makes it a credential, which is kept as a secret of this name. */
  readonly secret?: string;
  /** Unlike a password it holds no quote marks, so any around it were copied by mistake. */
  readonly token?: true;
  /** Of a credential that was typed. It may throw a `Problem`. */
  readonly check?: (value: string) => void;
  /** Another key that refers to the same secret. */
  readonly also?: string;
  /** Credentials are sent there. To change it takes them again, or it would be a way to read them. */
  readonly destination?: true;
}

export interface Form {
  readonly path: Path;
  readonly fields: readonly Field[];
}

export function pathOf({ path }: Form, key: string): Path {
  return [...path, ...key.split(".")];
}

export function inputs(form: Form, config: Config): Content {
  const draw = (field: Field) => {
    const path = pathOf(form, field.key);
    return input(field, valueAt(config, path), `${path.join("-")}-list`);
  };
  const usual = form.fields.filter(({ advanced }) => !advanced).map(draw);
  const advanced = form.fields.filter(({ advanced }) => advanced).map(draw);
  return [
    html`<div class="inputs">${usual}</div>`,
    advanced.length > 0 &&
      html`<details><summary>Advanced</summary><div class="inputs">${advanced}</div></details>`,
  ];
}

/** `list` is an id for its suggestions, which no other form on the page has. */
function input(field: Field, value: unknown, list: string): Html {
  const { key, label, help, example = "", kind = TEXT, required, secret } = field;
  const labelled = (control: Html) =>
    html`<label><span>${label}</span>${control}${help && html`<small>${help}</small>`}</label>`;
  const common = html`name="${key}" spellcheck="false" autocapitalize="off"${required && html` aria-required="true"`}`;
  if (secret) {
    const variable = /^env:(.+)/.exec(String(value))?.[1];
    const kept = variable ? `Taken from ${variable}` : "Saved. Leave empty to keep it";
    const removal = html`<label class="tick"><input type="checkbox" name="remove.${key}"> Stop using the saved one</label>`;
    return html`<div>${labelled(html`<input ${common} type="password" autocomplete="new-password" placeholder="${value ? kept : example}">`)}${!!value && !required && removal}</div>`;
  }
  const shown = kind.show(value);
  const options = kind.options?.map(
    ([each, words]) =>
      html`<option value="${each}"${each === shown && html` selected`}>${words}</option>`,
  );
  const suggestions = kind.suggestions?.().map((each) => html`<option value="${each}"></option>`);
  const control = options
    ? html`<select name="${key}">${options}</select>`
    : html`<input ${common} value="${shown}" placeholder="${example}" autocomplete="off"${suggestions && html` list="${list}"`}>`;
  return html`<div>${labelled(control)}${suggestions && html`<datalist id="${list}">${suggestions}</datalist>`}<input type="hidden" name="was.${key}" value="${shown}"></div>`;
}

/** Puts what was changed in the form into the draft. */
export function fillIn(
  settings: Settings,
  form: Form,
  { field: given }: Pick<Visit, "field">,
  draft: Draft,
  before: Config,
): void {
  const typed = ({ key, token }: Field) =>
    token ? given(key).replace(/^[\s"'`“”‘’]+|[\s"'`“”‘’]+$/g, "") : given(key).trim();
  const held = ({ key }: Field) => valueAt(before, pathOf(form, key));
  const isChanged = (field: Field) => typed(field) !== given(`was.${field.key}`);
  const moved = form.fields.find((field) => field.destination && isChanged(field));
  for (const field of form.fields) {
    const { key, label, kind = TEXT, required, secret, also } = field;
    const paths = [key, ...(also ? [also] : [])].map((each) => pathOf(form, each));
    if (required && !typed(field) && !(secret && held(field))) {
      throw new Problem(`Fill in “${label}”.`);
    }
    if (!secret) {
      const value = typed(field) ? kind.read(typed(field)) : undefined;
      if (isChanged(field)) draft.set(pathOf(form, key), value);
    } else if (typed(field)) {
      field.check?.(typed(field));
      settings.keep(draft, before, paths, secret, typed(field));
    } else if (given(`remove.${key}`)) {
      for (const path of paths) draft.set(path, undefined);
    } else if (moved && held(field)) {
      throw new Problem(`You changed “${moved.label}”, so enter “${label}” again too.`);
    }
  }
}

/** Messages name the config's keys and the terminal's commands, and here there is a form instead. */
export function inFormWords(message: string, form: Form): string {
  const named = form.fields.reduce((words, { key, label }) => {
    const name = pathOf(form, key).join(".");
    const pattern = name.replace(/\.\d+/, "\\[\\d+\\]").replaceAll(".", "\\.");
    return words.replace(
      new RegExp(`(?<=For |Check )${pattern}(\\[\\d+\\]|\\.\\w+)?`, "g"),
      `“${label}”`,
    );
  }, message);
  return named
    .replace(/, and give it to Reeve in \w+ or with `reeve secret set`/, "")
    .replace(/`(\w+)` in config\.yaml/g, (_, key) => (key === "url" ? "address" : key));
}
