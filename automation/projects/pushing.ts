/**
 * Pushing needs the owner's keys, so it is the one step in which git has no sandbox. It runs in a
 * new repository that holds only the commit's history, and never looks into the project.
 */
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { allowsSite, siteOf } from "../../core/bounds.ts";
import { Problem } from "../../core/problem.ts";
import type { Ground, Push, Ran, Reader, Workbench } from "../../core/workbench.ts";
import { launch } from "../shell/launching.ts";
import { WORKSPACE } from "../shell/view.ts";
import { GIT_SECONDS, mount, type Sandbox } from "./sandbox.ts";

const ORIGIN = `git config --file /workspace/.git/config --get remote.origin.pushurl ||
  git config --file /workspace/.git/config --get remote.origin.url ||
  refuse "That repository has no remote called origin. Add one with git remote add."`;

const GATHER = `export GIT_DIR=/gathered
git init -q --bare --template= --object-format=$([ \${#COMMIT} = 64 ] && echo sha256 || echo sha1)
echo /workspace/.git/objects > /gathered/objects/info/alternates
if [ -f .git/shallow ]; then cat .git/shallow > /gathered/shallow; fi
git update-ref HEAD $COMMIT
git repack -adq --no-write-bitmap-index
rm /gathered/objects/info/alternates
`;

/** As in git@example.com:me/shop.git. */
const SHORT_SSH = /^((?:\w[\w.-]*@)?\w[\w.-]*):(?![:-]|\/\/)(\S+)$/;

/** Pushes from the gathered repository in that folder. */
type Carrier = (folder: string, argv: (remote: string) => string[]) => Promise<Ran>;

export async function pushOf(
  sandbox: Sandbox,
  groundOf: Workbench["ground"],
  { path, holds }: Ground,
  reader: Reader,
  signal: AbortSignal,
): Promise<Push> {
  if (holds !== "repository") throw new Problem("A plain folder has nowhere to push to.");
  const project = mount(path, WORKSPACE);
  const remote = await sandbox.git(ORIGIN, {}, [project], signal);
  const folder = /^(?:file:\/\/)?(\/.*)/.exec(remote)?.[1];
  const carry = folder
    ? toFolder(sandbox, groundOf(folder, "write", reader), signal)
    : toServer(sandbox, remote, reader, signal);
  return {
    remote: remote.replace(/^(https?:\/\/)[^/]*@/, "$1"),
    async perform(commit, branch) {
      const gathered = realpathSync(mkdtempSync(join(tmpdir(), "reeve-")));
      try {
        const mounts = [project, mount(gathered, "/gathered", true)];
        await sandbox.git(GATHER, { variables: { COMMIT: commit } }, mounts, signal);
        const git = ["git", "--git-dir=.", "-c", "core.hooksPath=/dev/null"];
        return await carry(gathered, (to) => [
          ...git,
          "push",
          "-q",
          "--",
          to,
          `${commit}:refs/heads/${branch}`,
        ]);
      } finally {
        await rm(gathered, { recursive: true, force: true });
      }
    },
  };
}

/** That repository's own hooks run, so this stays in the sandbox. */
function toFolder(sandbox: Sandbox, there: Ground, signal: AbortSignal): Carrier {
  if (there.holds === "nothing") throw new Problem("Its origin is a folder that isn't there.");
  return (folder, argv) => {
    const mounts = [mount(folder, WORKSPACE), mount(there.path, "/remote", true)];
    return sandbox.run({ argv: argv("/remote") }, mounts, signal, { seconds: GIT_SECONDS });
  };
}

function toServer(
  { parts }: Sandbox,
  remote: string,
  reader: Reader,
  signal: AbortSignal,
): Carrier {
  const { guard, env, config, mask } = parts;
  const url = URL.parse(remote.replace(SHORT_SSH, "ssh://$1/$2"));
  const web = url && URL.parse(url.protocol === "ssh:" ? `https://${url.host}` : url.origin);
  // Git and the guard must not read different hosts out of one address.
  if (!url || !web || !/^(?:https?|ssh):$/.test(url.protocol) || /[\\\s?#[]|^ssh.*%/.test(remote))
    throw new Problem("I push only to an https or ssh address, or a whole path. Push it by hand.");
  const refusal = guard.refusal(web);
  if (refusal) throw new Problem(`I can't push to its origin. ${refusal}`);
  if (!allowsSite(reader.bounds, siteOf(web.href) ?? ""))
    throw new Problem("Its origin lies outside the sites that this work is kept to.");
  return async (workspace, argv) => {
    const proxy = await (await import("../net/proxy.ts")).startProxy({ guard });
    const { SSH_AUTH_SOCK, XDG_CONFIG_HOME, DBUS_SESSION_BUS_ADDRESS } = env;
    const variables = {
      ...{ SSH_AUTH_SOCK, XDG_CONFIG_HOME, DBUS_SESSION_BUS_ADDRESS },
      ...{
        GIT_CONFIG_COUNT: "1",
        GIT_CONFIG_KEY_0: "http.proxy",
        GIT_CONFIG_VALUE_0: proxy.address,
      },
      ...{ GIT_TERMINAL_PROMPT: "0", GIT_ALLOW_PROTOCOL: "http:https:ssh" },
    };
    const limits = { ...config().shell, seconds: GIT_SECONDS };
    const setting = { ...parts, workspace, timezone: "UTC", limits };
    const program = { argv: argv(remote), variables };
    const { output, fault } = await launch(program, setting, signal).finally(proxy.close);
    return { output: mask(output), fault };
  };
}
