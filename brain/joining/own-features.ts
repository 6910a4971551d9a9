/** The brain's own features. Their order is that of the commands in `/help`, and of the tools in a prompt. */
import { Desk } from "../commands/desk.ts";
import { conversationCommands } from "../conversations/commands.ts";
import { Erasure } from "../conversations/erasure.ts";
import { Listing } from "../conversations/listing.ts";
import { conversationTools } from "../conversations/tools.ts";
import { Board } from "../delegation/board.ts";
import { Commissions } from "../delegation/commissions.ts";
import { delegateTool } from "../delegation/delegate-tool.ts";
import { Delegation } from "../delegation/delegation.ts";
import { following } from "../delegation/following.ts";
import { WebLog } from "../inbox/web-log.ts";
import { Learning } from "../learning/learning.ts";
import { choosing } from "../models/command.ts";
import { StorageAlarm } from "../outbox/storage-alarm.ts";
import { personaCommand } from "../personas/command.ts";
import { personaTools } from "../personas/tools.ts";
import type { WayIn } from "./way-in.ts";

export function installOwnFeatures(given: WayIn) {
  const { install, memory } = given;
  for (const feature of memory.features) install(feature);

  const desk = new Desk(given);
  const listing = new Listing(given);
  const control = { ...given, listing, erasure: new Erasure({ ...given, listing }) };
  install({ tools: conversationTools(control), commands: conversationCommands(control) });

  const board = new Board(control);
  const delegation = new Delegation({ ...control, board });
  const commissions = new Commissions({ ...control, delegation });
  install({ tools: [delegateTool({ ...control, commissions })] });
  install(following({ ...control, board, delegation }));

  install(choosing(given));
  install(new Learning(given));
  install(new StorageAlarm(given));
  install({ tools: personaTools(given), commands: [personaCommand(given)] });
  return { ...given, desk, delegation, commissions, webLog: new WebLog(control) };
}
