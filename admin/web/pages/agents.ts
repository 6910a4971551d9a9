import type { Page } from "../page.ts";

export function agentsPage(_parts: object): Page {
  return { path: "/agents", title: "Agents", view: () => "" };
}
