/** What takes a message in: the commands, the buttons, and the place where a feature adds its own. */
import type { ButtonHandler } from "../../core/command.ts";
import type { Feature } from "../../core/feature.ts";
import { usageCommand } from "../budget/command.ts";
import { grantsCommand, pendingCommand, revokeButton } from "../commands/card-commands.ts";
import { Commands } from "../commands/commands.ts";
import { groupsCommand, heldCommand } from "../commands/door-commands.ts";
import { haltCommands } from "../commands/halt-commands.ts";
import { householdCommands } from "../commands/household-commands.ts";
import { personalCommands } from "../commands/personal-commands.ts";
import { Status } from "../commands/status.ts";
import { turnCommands } from "../commands/turn-commands.ts";
import { whyCommand } from "../commands/why.ts";
import { ReplyCodes } from "../decisions/reply-codes.ts";
import { Dispatch } from "../inbox/dispatch.ts";
import { Reception } from "../inbox/reception.ts";
import { Shortcuts } from "../inbox/shortcuts.ts";
import { undoing } from "../run/undo.ts";
import { Guesses } from "../trust/guesses.ts";
import { Household } from "../trust/household.ts";
import { voiceCommand } from "../voice/command.ts";
import { VoiceNotes } from "../voice/voice-notes.ts";
import type { Work } from "./work.ts";

export type WayIn = ReturnType<typeof joinWayIn>;

export function joinWayIn(work: Work) {
  const { store, clock, people, grants, outbox, decisions, groups, heldMail, toolbox } = work;
  const shortcuts = new Shortcuts(work);
  const features: Feature[] = [];
  const household = new Household(work);
  const status = new Status({ ...work, features });
  const why = whyCommand({ ...work, features });
  const undo = undoing(work);
  const commands = new Commands(
    [
      ...turnCommands({ ...work, stopWaiting: (request): boolean => voiceNotes.stop(request) }),
      undo.command,
      status.command(),
      pendingCommand(decisions),
      grantsCommand(grants, people, clock),
      why,
      usageCommand(work),
      ...haltCommands(work.halt),
      ...personalCommands(work),
      voiceCommand(work),
      ...householdCommands({ ...work, household }),
      groupsCommand(groups),
      heldCommand(heldMail),
    ],
    work,
  );
  const buttons: ButtonHandler[] = [decisions, undo.button, revokeButton(grants, people, outbox)];
  const replyCodes = new ReplyCodes({ ...work, guesses: new Guesses(store, clock, "reply") });
  const dispatch = new Dispatch({ ...work, replyCodes, commands, shortcuts, buttons });
  const voiceNotes = new VoiceNotes({ ...work, commands, dispatch });
  const reception = new Reception({ ...work, dispatch, voiceNotes });

  function install(feature: Feature): void {
    toolbox.add(feature.tools ?? []);
    commands.add(feature.commands ?? []);
    buttons.push(...(feature.buttons ?? []));
    shortcuts.add(feature.shortcuts ?? []);
    features.push(feature);
  }

  return {
    ...work,
    ...{ shortcuts, commands, household, status, stories: why.stories },
    ...{ voiceNotes, reception, features, install },
  };
}
