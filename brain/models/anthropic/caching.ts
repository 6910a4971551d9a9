/**
 * Places the four cache marks that a request may have. The cache holds the bytes up to a mark, and
 * is searched only twenty blocks back from each. A prompt's context (the time, what was recalled)
 * follows the person's latest words and is gone by the next turn, so the marks go around it.
 */
import type Anthropic from "@anthropic-ai/sdk";

export type Block =
  | Anthropic.TextBlockParam
  | Anthropic.ImageBlockParam
  | Anthropic.ToolUseBlockParam
  | Anthropic.ToolResultBlockParam;

export interface Turn {
  readonly role: "user" | "assistant";
  readonly content: Block[];
}

const CONTEXT = "<context>\n";

/** A person's words, and then the context if it was joined to them. */
export function partContext(text: string): string[] {
  const at = text.lastIndexOf(`\n\n${CONTEXT}`);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 2)];
}

/** A prompt with no context stands alone. Its messages are never sent again, and a write costs extra. */
export function markForCache(system: readonly Block[], turns: readonly Turn[]): void {
  const blocks = turns.flatMap(({ content }) => content);
  const context = blocks.findLastIndex((it) => it.type === "text" && it.text.startsWith(CONTEXT));
  const marked = [system.at(-1)];
  if (context >= 0) {
    const asked = turns
      .map(({ role, content }) => (role === "user" ? content.at(-1) : undefined))
      .filter((block) => block && block.type !== "tool_result" && blocks.indexOf(block) < context);
    // Where the last turn left its mark, where this one leaves its own, and this turn's steps.
    marked.push(asked.at(-1), blocks[context - 1], blocks.slice(context + 1).at(-1));
  }
  for (const block of marked) if (block) block.cache_control = { type: "ephemeral" };
}
