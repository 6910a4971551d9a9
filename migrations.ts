/**
 * The database's history. A migration's number is its place in this list, from 1. A released one is
 * never edited: a change is a new entry, whose SQL lives beside the feature that owns the table.
 */

import { tokenTables } from "./admin/api/tokens.ts";
import { restoreTables } from "./admin/backup/aftermath.ts";
import { signInTables } from "./admin/web/sign-ins.ts";
import { calendarTables } from "./automation/calendar/tables.ts";
import { mailTables } from "./automation/mail/tables.ts";
import { scriptTables } from "./automation/shell/scripts.ts";
import { ledgerTables } from "./brain/budget/ledger.ts";
import { limitTables } from "./brain/budget/limits.ts";
import { waitingTables } from "./brain/budget/waiting.ts";
import { summaryTables } from "./brain/compaction/summaries.ts";
import { decisionTables } from "./brain/decisions/decisions.ts";
import { taskTables } from "./brain/delegation/tasks.ts";
import { grantTables } from "./brain/gate/grants.ts";
import { channelOutageTables } from "./brain/inbox/channel-watch.ts";
import { groupLineTables } from "./brain/inbox/group-lines.ts";
import { hearingTables } from "./brain/inbox/hearing.ts";
import { horizonTables } from "./brain/inbox/horizon.ts";
import { inboxTables } from "./brain/inbox/inbox.ts";
import { webLogTables } from "./brain/inbox/web-log.ts";
import { learningTables } from "./brain/learning/learning.ts";
import { webModelTables } from "./brain/models/web/tables.ts";
import { outboxTables } from "./brain/outbox/tables.ts";
import { personaTables } from "./brain/personas/personas.ts";
import { conversationTables } from "./brain/run/conversations.ts";
import { haltTables } from "./brain/run/halt.ts";
import { outageTables } from "./brain/run/outages.ts";
import { recollectionTables } from "./brain/run/recollections.ts";
import { runTables } from "./brain/run/runs.ts";
import { localOnlyStepIndex, stepTables } from "./brain/run/steps.ts";
import { groupTables } from "./brain/trust/groups.ts";
import { guessTables } from "./brain/trust/guesses.ts";
import { heldMailTables } from "./brain/trust/held-mail.ts";
import { pairingTables } from "./brain/trust/pairing.ts";
import { peopleTables } from "./brain/trust/people.ts";
import { strangerTables } from "./brain/trust/strangers.ts";
import { voiceTables } from "./brain/voice/tables.ts";
import { auditTables } from "./core/audit.ts";
import { connectorTables } from "./core/connectors.ts";
import type { Migration } from "./core/database.ts";
import { dueTables } from "./core/due.ts";
import { pinTables } from "./core/mcp/pins.ts";
import { agentTables } from "./jobs/agents/tables.ts";
import { choreTables } from "./jobs/chores/outcomes.ts";
import { projectTables } from "./jobs/projects/tables.ts";
import { jobTables } from "./jobs/scheduler/jobs.ts";
import { occurrenceTables } from "./jobs/scheduler/occurrences.ts";
import { systemAgentTables } from "./jobs/system/tables.ts";
import { folderTables } from "./jobs/triggers/folders.ts";
import { lookTables } from "./jobs/triggers/looks.ts";
import { repeatTables } from "./jobs/triggers/repeats.ts";
import { webhookTables } from "./jobs/triggers/webhooks.ts";
import { workflowTables } from "./jobs/workflows/tables.ts";
import { arrivalTables } from "./memory/history/arrivals.ts";
import { barredLineIndex, historyTables } from "./memory/history/history.ts";
import { forgettingTables } from "./memory/memories/forgetting.ts";
import { memoryTables } from "./memory/memories/memories.ts";
import { noteTables } from "./memory/notes/notes.ts";
import { searchTables } from "./memory/search/tables.ts";
import { skillTables } from "./memory/skills/repertoire.ts";

export const MIGRATIONS: readonly Migration[] = [
  [
    auditTables,
    dueTables,
    peopleTables,
    pairingTables,
    inboxTables,
    horizonTables,
    outboxTables,
    conversationTables,
    runTables,
    stepTables,
    outageTables,
    recollectionTables,
    summaryTables,
    decisionTables,
    strangerTables,
    grantTables,
    guessTables,
    groupTables,
    groupLineTables,
    heldMailTables,
    channelOutageTables,
    searchTables,
    historyTables,
    arrivalTables,
    memoryTables,
    forgettingTables,
    learningTables,
    personaTables,
    haltTables,
    signInTables,
    webLogTables,
    ledgerTables,
    limitTables,
    waitingTables,
    jobTables,
    occurrenceTables,
    lookTables,
    folderTables,
    scriptTables,
    repeatTables,
    webhookTables,
    hearingTables,
    noteTables,
    skillTables,
    pinTables,
    choreTables,
    restoreTables,
  ],
  [connectorTables, mailTables, calendarTables, voiceTables, systemAgentTables, taskTables],
  [agentTables, workflowTables, projectTables, webModelTables, tokenTables],
  [localOnlyStepIndex, barredLineIndex],
];
