/** Web models, for `reeve web-model`. */
import { z } from "zod";
import type { Audit } from "../core/audit.ts";
import type { ChatPages } from "../core/chat-page.ts";
import { nameOf } from "../core/config-models.ts";
import type { Config } from "../core/config-schema.ts";
import { unmarked } from "../core/markdown.ts";
import { readProfile } from "../core/page-profile-file.ts";
import { messageOf, Problem } from "../core/problem.ts";
import type { Settings } from "../core/settings.ts";
import type { Admin } from "./web/admin.ts";

export interface WebModelParts {
  readonly settings: Settings;
  readonly chatPages: ChatPages;
  readonly admin: Admin;
  readonly audit: Audit;
  readonly running: boolean;
}

/** `json` is the text of a profile. */
const which = z.object({ name: z.string().default(""), json: z.string().optional() });

const indexIn = ({ models }: Config, name: string) =>
  models.findIndex((each) => nameOf(each).toLowerCase() === name.trim().toLowerCase());

export function webModelOperations(parts: WebModelParts, actor: string) {
  const { settings, chatPages, admin, audit, running } = parts;

  function profileIn(input: unknown) {
    const { name, json } = which.parse(input);
    if (json !== undefined) return readProfile(json).profile;
    const profile = settings.current().models[indexIn(settings.current(), name)]?.profile;
    if (profile) return profile;
    throw new Problem(
      `No web model is called "${name}". Give a profile's .json file, or save one with \`reeve web-model save\`.`,
    );
  }

  return {
    async webModelSave(input: unknown) {
      const { name, json = "" } = which.parse(input);
      const { written } = readProfile(json);
      const keys = await settings.change((draft, before) => {
        const at = indexIn(before, name);
        if (at < 0) {
          draft.set(["models", before.models.length], { name, provider: "web", profile: written });
        } else if (before.models[at]?.provider === "web") {
          draft.set(["models", at, "profile"], written);
        } else throw new Problem(`"${name}" is a model of another kind. Choose another name.`);
      });
      audit.record({ actor, action: "change settings", target: keys.join(", "), outcome: "done" });
      return { name, first: indexIn(settings.current(), name) === 0 };
    },

    webModelTry: async (input: unknown) => ({ stages: await chatPages.tryOut(profileIn(input)) }),

    async webModelSignIn(input: unknown) {
      const profile = profileIn(input);
      if (!running) throw new Problem("You sign in on the admin page, so run `reeve start` first.");
      const url = admin.printedLink();
      await chatPages.handOver(profile).catch((error: unknown) => {
        throw new Problem(unmarked(messageOf(error)));
      });
      return { url };
    },
  };
}
