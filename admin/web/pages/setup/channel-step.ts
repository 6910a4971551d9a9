/** Adding a channel. Its service is asked whose credentials these are before any is saved. */
import type { Status } from "../../../../brain/commands/status.ts";
import { titleOf } from "../../../../brain/inbox/channels.ts";
import type { Contact } from "../../../../core/channel-check.ts";
import type { ChannelName, Config } from "../../../../core/config-schema.ts";
import { literal } from "../../../../core/markdown.ts";
import { Problem } from "../../../../core/problem.ts";
import type { Edit, Preview } from "../../../../core/settings.ts";
import { html } from "../../html.ts";
import { card, form, stateBadge, tabs } from "../../parts.ts";
import { type Changing, forForm, save, submit } from "../settings/changing.ts";
import { fillIn, inputs } from "../settings/fields.ts";
import { CHANNELS, channelNamed, GUIDES } from "./guides.ts";
import type { Step, StepParts } from "./page.ts";
import type { PairStep } from "./pair-step.ts";

const stepFor = (channel: ChannelName) => `/setup?step=channel&channel=${channel}`;

export function contactOn(
  { checkChannel, clock, signal }: StepParts,
  channel: ChannelName,
  { config, resolve }: Preview,
): Promise<Contact> {
  const entry = config.channels[channel];
  if (!entry) throw new Problem(`Set ${titleOf(channel)} up first.`);
  return checkChannel(channel, entry, { resolve, clock, signal });
}

export function channelsOn({ channels }: Config): ChannelName[] {
  return CHANNELS.filter((name) => channels[name] && channels[name].enabled !== false);
}

export function channelStep(
  parts: Changing & StepParts & { status: Status },
  pair: PairStep,
): Step {
  const { settings, status } = parts;
  const formFor = (channel: ChannelName) => ({ path: ["channels", channel], ...GUIDES[channel] });
  const healthOf = (name: string) =>
    status.report().channels.find(({ channel }) => channel === name);

  return {
    name: "channel",
    title: "Connect a chat app",
    isDone: () => channelsOn(settings.current()).some((name) => healthOf(name)?.state !== "down"),
    view(visit) {
      const channel = CHANNELS.find((name) => name === visit.field("channel")) ?? "telegram";
      const links = CHANNELS.map((name) => ({
        title: titleOf(name),
        href: stepFor(name),
        isOpen: name === channel,
      }));
      const health = healthOf(channel);
      const steps = GUIDES[channel].steps().map((step) => html`<li>${step}</li>`);
      const fields = [
        inputs(formFor(channel), settings.current()),
        submit("Check and connect", "Checking…"),
      ];
      return [
        tabs("Chat apps", links),
        card(
          `Connect ${titleOf(channel)}`,
          [
            health?.state === "down" &&
              html`<div class="notice bad">${visit.prose(health.detail)}</div>`,
            html`<div class="beside"><ol class="how">${steps}</ol>${form(visit, "channel", { channel }, fields, "stack")}</div>`,
          ],
          health &&
            html`<span class="end">${health.state === "up" && health.detail}${stateBadge(health.state)}</span>`,
        ),
      ];
    },
    actions: {
      channel(visit) {
        const channel = channelNamed(visit.field("channel"));
        const fields = formFor(channel);
        const implied = fields.implied?.(visit.field) ?? {};
        const field = (key: string) => visit.field(key) || (implied[key] ?? "");
        const edit: Edit = (draft, before) => {
          fillIn(settings, fields, { field }, draft, before);
          if (before.channels[channel]?.enabled === false)
            draft.set([...fields.path, "enabled"], true);
        };
        return forForm(fields, async () => {
          const contact = await contactOn(parts, channel, settings.preview(edit));
          await save(parts, visit, edit);
          const say = `${titleOf(channel)} is connected, as ${literal(contact.name)}.`;
          if (pair.isPairedOn(visit.person, channel)) return { say, go: stepFor(channel) };
          return { say, go: pair.offer(visit, channel, contact) };
        });
      },
    },
  };
}
