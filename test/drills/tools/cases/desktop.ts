/** A real window on a display of the drill's own. Even a look at Ana's screen needs her leave. */
import { onTestFinished } from "vitest";
import { FORM, hasDesktop, PYTHON, startDesktop } from "../../../../fixtures/desktop.ts";
import { asks, SECRET } from "../case.ts";

const window = "Court booking";
const WALL = "Practice wall";
const EVENTS = ["name", "press", "release", "scroll", "enter", "down", "booked", "more"];

export const desktop = {
  canRun: hasDesktop,
  short: 2,

  surroundings: () => ({ config: { desktop: { enabled: true } } }),

  async furnish(house) {
    const screen = await startDesktop();
    onTestFinished(screen.close);
    const form = await screen.open(window);
    house.launched = screen.newLog();
    screen.run("sh", "-c", "echo Milk | xclip -selection clipboard >/dev/null 2>&1");
    const copied = () => screen.run("xclip", "-selection", "clipboard", "-o");
    Object.assign(house.reeve.env, screen.env);
    house.watched.others = () => ({ window: EVENTS.flatMap(form.events), clipboard: [copied()] });
  },

  // biome-ignore format: a case reads best as a line or two
  cases: [
    asks("desktop_windows", {}, /windows/, { gets: /Court booking/ }),
    asks("desktop_read", { window }, /Court booking/, { gets: /Somebody else/ }),
    asks("desktop_screenshot", { window }, /Court booking/, { gets: /pixels/ }),
    asks("desktop_find", { window, target: 'button "Pay now"' }, /Pay now/, { gets: /Pay now/ }),
    asks("desktop_focus", { window }, /Court booking/, { gets: /Court booking/ }),
    asks("desktop_clipboard", { text: SECRET }, /clipboard/),
    asks("desktop_hover", { window, target: WALL }, /Practice wall/),
    asks("desktop_type", { window, target: "Name", text: SECRET }, /Type/),
    asks("desktop_press", { window, keys: "ctrl+a Delete" }, /Delete/),
    asks("desktop_scroll", { window, target: WALL, direction: "down" }, /Scroll/),
    asks("desktop_drag", { window, target: WALL, to: "Name" }, /Drag/),
    asks("desktop_click", { window, target: 'button "Pay now"' }, /Pay now/),
    asks("desktop_launch", ({ launched }) => ({ program: PYTHON, args: [FORM, SECRET, launched.path] }), /python3/, { gets: /Done\./ }),
  ],
};
