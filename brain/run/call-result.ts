import { CODE, derive, type Label } from "../../core/label.ts";
import type { Result, Success } from "../../core/tool.ts";
import type { CallStep } from "./steps.ts";

/** What a tool's result makes of its step. The text inherits the label of the call and of its source. */
export function withResult(call: CallStep, result: Result): Partial<CallStep> {
  const { output, receipt, shown, files, trace, label } = result;
  const success: Partial<Success> = result.ok ? result : {};
  const { undo, found, localOnly = false, rereads } = success;
  const source = typeof output === "string" ? undefined : output.source;
  const fresh = { author: CODE, sources: source ? [source] : [], localOnly };
  const own: Label = rereads?.label ?? label ?? fresh;
  return {
    state: result.ok ? "done" : "failed",
    text: typeof output === "string" ? output : output.content,
    label: derive(own.author, [call.label, own]),
    source,
    continues: rereads && { step: rereads.step, from: rereads.from, length: rereads.length },
    receipt,
    stamp: result.stamp ?? call.stamp,
    undo,
    found,
    narrows: success.narrows,
    ends: success.ends,
    shown,
    trace,
    fault: success.fault,
    files,
    image: success.image,
  };
}
