/** The form for backups, under word of how the latest one went. */
import type { Clock } from "../../../../core/clock.ts";
import type { Home } from "../../../../core/home.ts";
import type { Store } from "../../../../core/store.ts";
import { size } from "../../../../core/words.ts";
import { backupState } from "../../../backup/nightly.ts";
import { checkPassphrase } from "../../../backup/seal.ts";
import { type Content, html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { hint, time } from "../../parts.ts";
import { oneOf, WHOLE } from "./kinds.ts";
import type { Section } from "./sections.ts";

export interface BackupParts {
  readonly home: Home;
  readonly store: Store;
  readonly clock: Clock;
}

export function backupSection(parts: BackupParts): Section {
  return {
    tab: "Backups",
    title: "Backups",
    about: "One archive of everything, taken at 3 at night and tried out at once.",
    state: (visit) => standing(visit, parts),
    path: ["backup"],
    fields: [
      {
        key: "nightly",
        label: "Back up every night",
        kind: oneOf(["true", "Yes"], ["false", "No"]),
      },
      { key: "keep", label: "Days to keep backups", kind: WHOLE },
      {
        key: "passphrase",
        label: "Passphrase",
        secret: "backup",
        check: checkPassphrase,
        help: "Encrypts the archive, which then holds your secrets too. Write it down: no restore works without it.",
      },
      {
        key: "copyTo",
        label: "Copy to this folder",
        example: "/mnt/nas/reeve",
        help: "Best on another disk. It needs a passphrase.",
      },
      {
        key: "notesRemote",
        label: "Push notes to this git address",
        example: "git@example.com:me/notes.git",
        advanced: true,
      },
    ],
  };
}

function standing(visit: Visit, { home, store, clock }: BackupParts): Content {
  const {
    backups: [latest],
    faults,
  } = backupState(home, store, clock.now());
  return [
    hint(
      latest
        ? html`The latest is from ${time(visit, latest.takenAt)}, and takes ${size(latest.bytes)}.`
        : "None has been taken yet.",
    ),
    faults.map((fault) => html`<p class="notice bad">${fault}</p>`),
  ];
}
