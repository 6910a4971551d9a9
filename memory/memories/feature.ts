/** Joins the parts that keep, recall and forget memories. */
import type { Feature, Services } from "../../core/feature.ts";
import type { Call } from "../../core/tool.ts";
import type { History } from "../history/line.ts";
import { Citing } from "../recall/citing.ts";
import { type Turn, TurnRecall } from "../recall/each-turn.ts";
import { type Lookup, recallOnRequest } from "../recall/on-request.ts";
import type { Reader } from "../scope.ts";
import type { Index } from "../search/item.ts";
import { memoryArchive } from "./archive.ts";
import { memoryCommands } from "./commands.ts";
import { Fading } from "./fading.ts";
import { forget } from "./forget.ts";
import { Forgetting } from "./forgetting.ts";
import { Inferences } from "./inferences.ts";
import { Keeping } from "./keeping.ts";
import { Memories } from "./memories.ts";
import { Proposals } from "./proposals.ts";
import { rememberTool } from "./remember.ts";
import { memoryTools } from "./tools.ts";
import { Traces } from "./traces.ts";
import { Views } from "./views.ts";
import { Wordings } from "./wordings.ts";

export function createMemories(
  given: Services & { index: Index; history: History; refreshNotes(reader: Reader): void },
) {
  const fading = new Fading(given);
  const memories = new Memories(given.store, given.index, fading);
  const stored = { ...given, fading, memories, wordings: new Wordings(given.store) };
  const traced = { ...stored, traces: new Traces(stored), views: new Views(stored) };
  const parts = { ...traced, keeping: new Keeping(traced), citing: new Citing(traced) };

  const remember = rememberTool({ ...parts, proposals: new Proposals(parts) });
  const forgetting = new Forgetting(parts);
  const features: Feature[] = [
    { ...memoryCommands(parts), tools: [remember, ...memoryTools(parts)] },
    forget({ ...parts, forgetting }),
  ];
  const eachTurn = new TurnRecall(parts);
  const lookups: Lookup[] = [];
  const recall = {
    lookups,
    forTurn(turn: Turn) {
      given.refreshNotes(turn.context);
      return eachTurn.forTurn(turn);
    },
    onRequest: (query: string, call: Call) => recallOnRequest({ ...parts, lookups }, query, call),
  };
  return {
    features,
    memories,
    recall,
    forgetting,
    inferences: new Inferences(parts),
    archive: memoryArchive(parts),
  };
}
