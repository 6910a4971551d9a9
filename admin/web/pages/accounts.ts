import type { Page } from "../page.ts";

export function accountsPage(_parts: object): Page {
  return { path: "/accounts", title: "Accounts", view: () => "" };
}
