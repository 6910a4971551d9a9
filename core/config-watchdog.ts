import { list, section } from "./config-values.ts";

export const watchdog = list(section({}));
