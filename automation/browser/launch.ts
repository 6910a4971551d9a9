/** Starts Chromium so that the proxy is its only way out, or joins the person's own Chrome. */
import { type BrowserContext, chromium } from "playwright-core";
import { WINDOW } from "../../core/handed-page.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { withoutForeignImages } from "../chat-pages/controls.ts";

export type Launch =
  | { readonly chromeUrl: string }
  | {
      readonly program: string;
      readonly sandbox: boolean;
      readonly proxy: string;
      readonly env: NodeJS.ProcessEnv;
      /** Without it, nothing that a site stores reaches the disk. */
      readonly folder?: string;
      /** The browser is that chat page's alone. */
      readonly chatOrigin?: string;
    };

export interface Launched {
  readonly context: BrowserContext;
  close(): Promise<void>;
}

const FLAGS = [
  // The proxy looks names up. The browser can look none up, be it only to prefetch.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // No proxy carries UDP.
  "--disable-quic",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  // Chromium asks Google who is signed in. Pages need that host, so it can't simply be refused.
  "--gaia-url=https://accounts.invalid",
];

export async function launch(how: Launch): Promise<Launched> {
  if ("chromeUrl" in how) return join(how.chromeUrl);
  // Chromium would otherwise reach loopback directly.
  const proxy = { server: how.proxy, bypass: "<-loopback>" };
  const program = {
    executablePath: how.program,
    chromiumSandbox: how.sandbox,
    args: FLAGS,
    env: how.env,
    proxy,
    ...{ handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false },
  };
  try {
    if (how.folder) {
      // What a service worker asks for would pass by any route.
      const serviceWorkers = how.chatOrigin ? "block" : "allow";
      const options = { ...program, viewport: WINDOW, serviceWorkers } as const;
      const context = await chromium.launchPersistentContext(how.folder, options);
      if (how.chatOrigin) await withoutForeignImages(context, how.chatOrigin);
      return { context, close: () => context.close() };
    }
    const browser = await chromium.launch(program);
    const context = await browser.newContext({ viewport: WINDOW });
    return { context, close: () => browser.close() };
  } catch (error) {
    if (!/sandboxing failed|No usable sandbox/.test(messageOf(error))) throw error;
    throw new Problem(
      "The browser can't use its own sandbox on this machine. The owner can allow user namespaces, or set browser.sandbox to false in config.yaml.",
    );
  }
}

async function join(url: string): Promise<Launched> {
  const browser = await chromium.connectOverCDP(url, { noDefaults: true }).catch(() => undefined);
  const [context] = browser?.contexts() ?? [];
  // Closing a browser that was joined only lets go of it.
  if (browser && context) return { context, close: () => browser.close() };
  throw new Problem(
    `Your Chrome isn't answering at ${url}, and no other browser was used. Start it with --remote-debugging-port.`,
  );
}
