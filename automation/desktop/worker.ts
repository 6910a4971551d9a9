/** The desktop's thread. */
import { obey } from "../../core/thread.ts";
import { endAsking } from "./programs.ts";
import { openX11 } from "./x11/driver.ts";

// In a thread, an exit ends the thread alone.
obey(openX11(process.env, () => endAsking().finally(() => process.exit())));
