/**
 * The life of a copy, in git. /record is the repository that measures it, which a worker can only
 * read. The `.git` in /workspace is the worker's own, and nothing here looks into it.
 */

/** Git ignores these, and a check can't run without them. */
const INSTALLED = "node_modules .venv venv";

const COMMON = `
ours() { git --git-dir=/record --work-tree=/workspace "$@"; }
theirs() { git --git-dir=/project/.git "$@"; }
# Git would go into a nested repository, and wait for ever at a pipe.
scrub() {
  find /record -name '*.lock' -delete
  chmod -R u+rwX /workspace
  find /workspace -path /workspace/.git -prune -o \\( -name .git -o -type p -o -type s \\) \\
    -prune -exec rm -rf {} +
}
submodules() { ours ls-files -s | sed -n 's/^160000 //p'; }
# Git sees nothing that is in a submodule, so a check must not find a worker's changes there.
clean() {
  ours clean -ffdxq $(printf -- '-e %s ' ${INSTALLED} /vendor)
  submodules | while read -r commit _ path; do
    mkdir -p "/workspace/$path" "/record/parts/$path"
    find "/workspace/$path" -mindepth 1 -maxdepth 1 ! -name node_modules -exec rm -rf {} +
    cp -a "/record/parts/$path/." "/workspace/$path"
  done
}
`;

export const OPEN = `${COMMON}
format=sha1 base= branch=$BRANCH
if [ -d /project/.git ]; then format=$(theirs rev-parse --show-object-format); fi
git init -q --bare --template= --object-format=$format /record
mkdir -p /record/info
echo '* -text -ident -filter -working-tree-encoding !eol !diff' > /record/info/attributes
printf '%s/\\n' ${INSTALLED} __pycache__ > /record/info/exclude
if [ -d /project/.git ]; then
  echo /project/.git/objects > /record/objects/info/alternates
  if [ -f /project/.git/shallow ]; then cp /project/.git/shallow /record; fi
  base=$(theirs rev-parse -q --verify 'HEAD^{commit}' || true)
  # A branch called reeve leaves no room for any below it.
  if theirs show-ref -q --verify refs/heads/reeve; then BRANCH=reeve-\${BRANCH#*/} branch=$BRANCH; fi
  n=1
  while theirs show-ref -q --verify "refs/heads/$branch"; do n=$((n + 1)) branch=$BRANCH-$n; done
else
  # What is hidden from the sandbox can't be added, and is meant to stay out.
  git --git-dir=/record --work-tree=/project -C /project add -A --ignore-errors || true
  base=$(ours commit-tree -m 'The folder as it was' $(ours write-tree))
fi
git init -q --template= --object-format=$format --initial-branch="$branch" /workspace
echo /record/objects > /workspace/.git/objects/info/alternates
if [ -f /record/shallow ]; then cp /record/shallow /workspace/.git; fi
if [ -n "$base" ]; then
  ours update-ref HEAD $base
  ours reset -q --hard
  git -C /workspace update-ref HEAD $base
  cp /record/index /workspace/.git
fi
submodules | while read -r commit _ path; do
  objects=$(git --git-dir="/project/$path/.git" rev-parse --git-path objects) || continue
  export GIT_ALTERNATE_OBJECT_DIRECTORIES="$objects" GIT_INDEX_FILE=/tmp/index
  ours read-tree $commit && ours checkout-index -a --prefix="/record/parts/$path/" || true
done
clean
if [ -d /project/vendor ] && [ ! -e vendor ]; then echo /vendor >> /record/info/exclude; fi
find /project -mindepth 1 -maxdepth 4 -name .git -prune -o -type d \\
  \\( $(printf -- '-name %s -o ' ${INSTALLED}) -path /project/vendor \\) -prune -printf '%P\\n' |
  while read -r name; do
    to=/workspace/$name
    if [ ! -e "$to" ] && [ "$(realpath -q "$to")" = "$to" ]; then
      cp -a --reflink=auto "/project/$name" "$to" || true
    fi
  done
cp -r /record/info /workspace/.git
echo "$branch $base" > /record/opening
mv /record/opening /record/opened
`;

/** While /record/frozen is there, whatever differs from the commit was left by the check. */
export const RECORD = `${COMMON}
read -r branch base < /record/opened
scrub
head=$(ours rev-parse -q --verify HEAD || true)
if [ -e /record/frozen ]; then
  ours reset -q --hard
else
  ours add -A
  tree=$(ours write-tree)
  if [ -z "$head" ] || [ $tree != $(ours rev-parse 'HEAD^{tree}') ]; then
    head=$(ours commit-tree \${head:+-p $head} -m "$MESSAGE" $tree)
    ours update-ref HEAD $head
  fi
  touch /record/frozen
fi
clean
from=\${base:-$(ours mktree < /dev/null)}
ours diff-tree -r -z --numstat $from $head > /record/numbers
ours diff-tree -r --binary $from $head > /record/patch
echo "$branch $head $base"
`;

export const REOPEN = `${COMMON}
scrub
ours reset -q --hard
clean
rm -f /record/frozen
`;

/** Never by force, so nothing that the owner has put on the branch is lost. */
export const PUBLISH = `${COMMON}
rm -f "/project/.git/refs/heads/$BRANCH.lock"
theirs fetch -q --no-tags --no-write-fetch-head --no-recurse-submodules /record \\
  "HEAD:refs/heads/$BRANCH"
`;
