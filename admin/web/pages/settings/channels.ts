/** Switching a channel on and off. Its credentials are entered where they are checked: on Set-up. */
import type { Status } from "../../../../brain/commands/status.ts";
import { titleOf } from "../../../../brain/inbox/channels.ts";
import { Problem } from "../../../../core/problem.ts";
import type { Edit } from "../../../../core/settings.ts";
import { html } from "../../html.ts";
import { badge, button, card, hint, labelFor, rows, stateBadge } from "../../parts.ts";
import { CHANNELS, channelNamed } from "../setup/guides.ts";
import { type Changing, save } from "./changing.ts";
import type { Panel } from "./page.ts";

const BACK = "/settings?tab=Channels";

export function channelsPanel(parts: Changing & { status: Status }): Panel {
  const { settings, status } = parts;
  return {
    tab: "Channels",
    view(visit) {
      const { channels } = status.report();
      const list = CHANNELS.map((channel) => {
        const title = titleOf(channel);
        const entry = settings.current().channels[channel];
        const health = channels.find((each) => each.channel === channel);
        const to = entry?.enabled === false ? "on" : "off";
        return {
          title,
          detail: health?.state === "down" ? visit.prose(health.detail) : health?.detail,
          end: [
            entry && (health ? stateBadge(health.state) : badge("plain", "Off")),
            html`<a class="button" href="/setup?step=channel&amp;channel=${channel}">${labelFor(entry ? "Change" : "Set up", title)}</a>`,
            entry && button(visit, "channel", labelFor(`Switch ${to}`, title), { channel, to }),
            to === "on" &&
              button(visit, "channel-remove", labelFor("Remove", title), { channel }, "danger"),
          ],
        };
      });
      return card("Channels", [
        hint(
          "One that is off keeps its settings and its people. What Reeve has to send there waits until it is on again.",
        ),
        rows(list, ""),
      ]);
    },
    actions: {
      async "channel-remove"(visit) {
        const channel = channelNamed(visit.field("channel"));
        const edit: Edit = (draft) => draft.set(["channels", channel], undefined);
        if (settings.preview(edit).config.channels[channel]) {
          throw new Problem(
            "Its token is in Reeve's environment, which would switch it on again. Leave it off.",
          );
        }
        await save(parts, visit, edit);
        const say = `Removed ${titleOf(channel)}. What it signed in with can now be deleted under Secrets.`;
        return { say, go: BACK };
      },
      async channel(visit) {
        const channel = channelNamed(visit.field("channel"));
        const on = visit.field("to") === "on";
        await save(parts, visit, (draft, before) => {
          if (!before.channels[channel]) throw new Problem(`Set ${titleOf(channel)} up first.`);
          draft.set(["channels", channel, "enabled"], on);
        });
        return {
          say: `${titleOf(channel)} is ${on ? "on" : "off"}.`,
          go: BACK,
        };
      },
    },
  };
}
