/** Reeve works without the desktop, so nothing here is a fault. */
import { DESKTOP_PROGRAMS, lackOfDriver } from "../../core/desktop-check.ts";
import { code } from "../../core/markdown.ts";
import { programOn } from "../../core/program-path.ts";
import { type Check, ok, warning } from "./check.ts";

const NO_BUS =
  "DBUS_SESSION_BUS_ADDRESS isn't set, so windows are read by OCR alone. Start Reeve from inside the desktop session.";

export const desktop: Check = {
  name: "Desktop",
  look({ config, env, platform }) {
    if (!config().desktop.enabled) return [];
    const lack = lackOfDriver(env, platform);
    if (lack) return [warning(lack)];
    const wants = Object.entries(DESKTOP_PROGRAMS)
      .filter(([program]) => !programOn([program], env))
      .map(([, advice]) => advice);
    if (!env.DBUS_SESSION_BUS_ADDRESS) wants.push(NO_BUS);
    return [
      wants.length > 0
        ? warning(wants.join(" "))
        : ok(`Set to use display ${code(env.DISPLAY ?? "")}.`),
    ];
  },
};
