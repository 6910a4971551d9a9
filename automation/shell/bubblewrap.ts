/** The command line that makes a sandbox. It starts from nothing, and is given each thing by name. */
import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../../core/real-path.ts";
import { ISOLATION } from "../../core/sandbox-check.ts";
import { closedWithin, type Hidden, type Mount, WORKSPACE } from "./view.ts";

/** Holds what is handed in for one command: its script, and the proxy's socket. */
export const HANDED = "/run/reeve";
const NODE = "/run/node/node";
export const PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin:/run/node";
const SCRATCH_BYTES = String(256 * 1024 * 1024);
/** After standard input, output and error. */
const FIRST_DESCRIPTOR = 3;

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/** What programs need of /etc in order to start. The rest may hold passwords. */
const SETTINGS = [
  ...["alternatives", "ld.so.cache", "passwd", "group", "fonts", "mime.types", "os-release"],
  ...["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust"],
  "pki/tls/certs",
];
/** Within a folder that is named after Java's version. */
const OF_JAVA = ["security", "logging.properties", "net.properties"];

export interface Sandbox {
  /** Each is mounted from a descriptor, in this order, so that no path can be swapped meanwhile. */
  readonly mounts: readonly Mount[];
  readonly closed: readonly string[];
  readonly userHome: string;
  readonly handed: string;
  /** It goes on to its end even if Reeve is killed. Only for Reeve's own short scripts. */
  readonly outlives?: boolean;
}

export function sandboxed({ mounts, closed, userHome, handed, outlives }: Sandbox): string[] {
  const scratch = (at: string) => ["--size", SCRATCH_BYTES, "--tmpfs", at];
  const bound = mounts.flatMap(({ from, at, write, hidden }, index) => [
    ...[write ? "--bind-fd" : "--ro-bind-fd", String(FIRST_DESCRIPTOR + index), at],
    ...hidden.flatMap((each) => cover({ ...each, path: join(at, relative(from, each.path)) })),
  ]);
  return [
    "bwrap",
    ...ISOLATION.filter((word) => !outlives || word !== "--die-with-parent"),
    ...system(closed),
    ...["--proc", "/proc", "--dev", "/dev", ...scratch("/dev/shm"), ...scratch("/tmp")],
    ...["--dir", userHome, "--ro-bind", process.execPath, NODE, "--ro-bind", handed, HANDED],
    ...bound,
    ...["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORKSPACE, "--"],
  ];
}

function system(closed: readonly string[]): string[] {
  const programs = SYSTEM.flatMap((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
      ? ["--symlink", readlinkSync(path), path]
      : ["--ro-bind-try", path, path, ...closedWithin(path, closed).flatMap(cover)],
  );
  const javas = readdirSync("/etc").filter((name) => name.startsWith("java-"));
  const open = [...SETTINGS, ...javas.flatMap((java) => OF_JAVA.map((name) => join(java, name)))]
    .map((name) => `/etc/${name}`)
    .filter((path) => !closed.some((place) => isWithin(place, path)));
  return [...programs, ...open.flatMap((path) => ["--ro-bind-try", path, path])];
}

function cover({ path, folder }: Hidden): string[] {
  return folder ? ["--tmpfs", path, "--remount-ro", path] : ["--ro-bind", "/dev/null", path];
}

/** Listens inside the sandbox's own empty network, and passes each connection to the proxy. */
const BRIDGE = `
  const { connect, createServer } = require("node:net");
  const [socket, program, ...rest] = process.argv.slice(1);
  const bridge = createServer({ allowHalfOpen: true }, (client) => {
    const proxy = connect({ path: socket, allowHalfOpen: true });
    require("node:stream").pipeline(client, proxy, client, () => {});
  }).listen(0, "127.0.0.1", () => {
    const url = "http://127.0.0.1:" + bridge.address().port;
    const env = { ...process.env, NODE_USE_ENV_PROXY: "1" };
    for (const name of ["http_proxy", "https_proxy"]) env[name] = env[name.toUpperCase()] = url;
    require("node:child_process")
      .spawn(program, rest, { env, stdio: "inherit" })
      .on("exit", (code, signal) => process.exit(code ?? 128 + os.constants.signals[signal]));
  });`;

export function bridged(socket: string): string[] {
  return [NODE, "--eval", BRIDGE, "--", join(HANDED, socket)];
}
