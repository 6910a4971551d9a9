export { openai as anthropic } from "../openai/entry.ts";
