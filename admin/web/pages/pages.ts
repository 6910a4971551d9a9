/** The pages, in the order of the menu. A new one is one line here. */
import type { Evaluation } from "../../eval/evaluation.ts";
import type { AdminParts } from "../admin.ts";
import type { Page } from "../page.ts";
import type { SignIns } from "../sign-ins.ts";
import { accountsPage } from "./accounts.ts";
import { activityPage } from "./activity.ts";
import { agentsPage } from "./agents.ts";
import { browserPage } from "./browser.ts";
import { chatPage } from "./chat/page.ts";
import { homePage } from "./home.ts";
import { jobsPage } from "./jobs.ts";
import { mcpPage } from "./mcp.ts";
import { memoryPage } from "./memory.ts";
import { peoplePage } from "./people/page.ts";
import { settingsPage } from "./settings/page.ts";
import { setupPage } from "./setup/page.ts";
import { tokensPage } from "./tokens.ts";

export function pagesFor(
  given: AdminParts & { signIns: SignIns; evaluation: Evaluation; signal: AbortSignal },
): Page[] {
  const parts = { ...given, ...given.brain.parts };
  return [
    homePage(parts),
    chatPage(parts),
    browserPage(parts),
    activityPage(parts),
    memoryPage(parts),
    jobsPage(parts),
    agentsPage(parts),
    accountsPage(parts),
    peoplePage(parts),
    mcpPage(parts),
    tokensPage(parts),
    settingsPage(parts),
    setupPage(parts),
  ];
}
