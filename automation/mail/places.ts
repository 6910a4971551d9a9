/** What a grant can name, for each thing that can be done with mail. */
import type { Destination } from "../../core/tool.ts";
import type { Own } from "./post-office.ts";

/** Exactly who gets the mail, so adding a recipient asks again. */
export function mailTo(addresses: readonly string[]): Destination {
  const name = addresses.toSorted().join(", ");
  return { target: `mail to ${name}`, name };
}

export function draftsOf({ id, name }: Own): Destination {
  return { target: `drafts of mailbox ${id}`, name: `the drafts of ${name}` };
}

export function inboxOf({ id, name }: Own): Destination {
  return { target: `inbox of mailbox ${id}`, name: `the inbox of ${name}` };
}
