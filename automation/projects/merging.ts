/** Brings a task's work into the owner's folder: wholly, or not at all. */
import { Problem } from "../../core/problem.ts";
import type { Ground, Landing, Merge } from "../../core/workbench.ts";
import { HANDED } from "../shell/bubblewrap.ts";
import { WORKSPACE } from "../shell/view.ts";
import { mount, type Sandbox } from "./sandbox.ts";

/**
 * The merge is worked out apart from the checkout, which then only moves forward, so a conflict
 * leaves no trace. Without $HEAD it only looks, and writes into /tmp.
 */
const INTO_A_BRANCH = `
export GIT_DIR=/workspace/.git GIT_WORK_TREE=/workspace
# A filter may run a script of the project's, which the worker may have changed.
git config --name-only --get-regexp '^filter\\..*\\.(clean|smudge|process|required)$' > /tmp/keys || true
while read -r key; do setting "$key" ''; done < /tmp/keys
into=$(git symbolic-ref --short -q HEAD) || refuse "No branch is checked out there. Check one out, and ask again."
head=$(git rev-parse -q --verify HEAD || true)
git cat-file -e "$COMMIT" 2> /dev/null || refuse "That task's commit is no longer in the repository."
UNCOMMITTED="Nothing was merged, because it would overwrite uncommitted work. Commit or move that, and ask again."
holds() { [ -n "$head" ] && git merge-base --is-ancestor "$1" $head; }
if [ -z "\${HEAD+given}" ]; then
  mkdir /tmp/objects
  if [ -f .git/index ]; then cp -p .git/index /tmp/index; fi
  export GIT_INDEX_FILE=/tmp/index GIT_OBJECT_DIRECTORY=/tmp/objects
  export GIT_ALTERNATE_OBJECT_DIRECTORIES=/workspace/.git/objects
elif [ "$HEAD" != "$into $head" ]; then
  refuse "The checkout has just moved, so nothing was merged. Ask again."
fi
state=done target=$head
if ! holds $COMMIT; then
  [ -z "$BASE" ] || holds $BASE ||
    refuse "The branch that is checked out lacks the commit that the task began from. Switch back to that branch, or merge by hand."
  [ ! -e .git/MERGE_HEAD ] || refuse "A merge of your own is unfinished there. Finish it, and ask again."
  state=open target=$COMMIT
  if [ -n "$head" ] && ! git merge-base --is-ancestor $head $COMMIT; then
    git merge-tree --write-tree --name-only --no-messages --allow-unrelated-histories \\
      $head $COMMIT > /tmp/merged || {
      [ -s /tmp/merged ] || refuse "Merging needs git 2.38 or later. Update it, or merge by hand."
      echo "Nothing was merged, because it conflicts with newer commits in:"
      tail -n +2 /tmp/merged | head -n 20
      refuse "Merge $BRANCH by hand, or have the work done again."
    }
    target=$(git commit-tree -p $head -p $COMMIT -m "Merge branch '$BRANCH'" $(cat /tmp/merged))
  fi
  if [ -z "\${HEAD+given}" ]; then
    # Only the merge itself would refuse to overwrite a file that git ignores.
    git diff-tree -r --name-only --diff-filter=A \${head:-$(git mktree < /dev/null)} $target > /tmp/new
    while read -r name; do
      [ ! -f "$name" ] || { echo "$name"; refuse "$UNCOMMITTED"; }
    done < /tmp/new
    git update-index -q --ignore-submodules --refresh > /dev/null || true
    git read-tree -mun $head $target || refuse "$UNCOMMITTED"
  else
    # A slow one prints its progress, and would die of that if Reeve is gone.
    git merge -q --ff-only --no-autostash --no-overwrite-ignore --no-verify-signatures $target \\
      > /tmp/said 2>&1 || { cat /tmp/said; exit 1; }
  fi
fi
if [ -n "\${HEAD+given}" ]; then git branch -q -d "$BRANCH" > /dev/null 2>&1 || true; head=$target; fi
echo "$state $into $head"
`;

const INTO_A_FOLDER = `
apply() { git -c core.autocrlf=false apply --whitespace=nowarn "$@" ${HANDED}/patch; }
if apply --check --reverse 2> /dev/null; then echo done; exit; fi
apply --check || refuse "Nothing was changed, because those files are no longer as the task found them. Have the work done again."
if [ -n "\${HEAD+given}" ]; then apply; fi
echo open
`;

export async function mergeOf(
  sandbox: Sandbox,
  { path, holds }: Ground,
  { branch, base = "", commit, patch }: Landing,
  signal: AbortSignal,
): Promise<Merge> {
  const isPlain = holds !== "repository";
  if (isPlain && !patch) throw new Problem("That task's changes were too large to keep.");
  const script = isPlain && patch ? { name: "patch", source: patch } : undefined;
  async function attempt(HEAD?: string) {
    // Stopping it halfway would leave the checkout locked, and half changed.
    const writes = HEAD !== undefined;
    const variables = { BRANCH: branch, BASE: base, COMMIT: commit, HEAD };
    const said = await sandbox.git(
      isPlain ? INTO_A_FOLDER : INTO_A_BRANCH,
      { script, variables, outlives: writes },
      [mount(path, WORKSPACE, writes)],
      writes ? new AbortController().signal : signal,
    );
    const [state, into = "", head = ""] = said.split(" ");
    return { isDone: state === "done", into, head };
  }
  const found = await attempt();
  return { ...found, perform: async () => (await attempt(`${found.into} ${found.head}`)).head };
}
