/** Checks of what coding programs need. It says nothing if none is configured. */
import { homedir } from "node:os";
import { code } from "../../core/markdown.ts";
import { programOn } from "../../core/program-path.ts";
import { type Check, ok, warning } from "./check.ts";

export const coders: Check = {
  name: "Coders",
  async look({ config, env }) {
    return config().coders.map(({ name, run: [program = ""] }) => {
      const path = program.replace(/^~/, () => env.HOME ?? homedir());
      const missing = ["git", path].find((each) => !programOn([each], env));
      return missing
        ? warning(`The coder ${name} needs ${code(missing)}. Install it, or put it on PATH.`)
        : ok(`The coder ${name} is installed.`);
    });
  },
};
