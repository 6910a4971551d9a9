/** Serves the pages. A form is posted, acts, and leads back to a page that says what happened. */
import { isIP } from "node:net";
import { fileURLToPath } from "node:url";
import express, { type ErrorRequestHandler, type Request, type Response, Router } from "express";
import type { Clock } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import { isLoopback } from "../../core/config-values.ts";
import type { Log } from "../../core/log.ts";
import { unmarked } from "../../core/markdown.ts";
import { ABILITIES, type Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { storageFaultOf, UNSTORED } from "../../core/storage-fault.ts";
import { TOOL_AGENT } from "../../core/user-agent.ts";
import { fieldOf, holderOf, refuse, signedIn, signingIn } from "./entrance.ts";
import { Html, html } from "./html.ts";
import { layout, type Notice } from "./layout.ts";
import type { Outcome, Page, Visit } from "./page.ts";
import type { SignIns } from "./sign-ins.ts";

const STATIC = fileURLToPath(new URL("static", import.meta.url));
const HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
    "media-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "Permissions-Policy": "microphone=(self), camera=(), geolocation=()",
  "Cache-Control": "no-store",
  // With no referrer at all, a browser sends no origin with a form either.
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
};

export interface SiteParts {
  readonly clock: Clock;
  readonly log: Log;
  readonly signIns: SignIns;
  readonly pages: readonly Page[];
  /** Markdown as markup, with no links. */
  readonly render: (markdown: string) => string;
  readonly settings: () => Config["admin"];
}

export function createSite({ clock, log, signIns, pages, render, settings }: SiteParts): Router {
  const notices = new Map<number, Notice>();
  const originOf = (request: Request) => {
    const named = URL.parse(settings().publicUrl ?? "");
    const host = request.get("host");
    // A proxy may pass on either name, and the browser says which it used.
    const isPublic = named && (named.host === host || named.origin === request.get("origin"));
    return isPublic ? named.origin : `http://${host}`;
  };

  function visitOf(request: Request, response: Response, { path }: Page): Visit {
    const prose = (markdown: string) =>
      html`<div class="prose">${new Html(render(markdown))}</div>`;
    const field = (name: string) => fieldOf(request, name);
    return { ...holderOf(response), origin: originOf(request), path, field, prose };
  }

  function serve(page: Page): Router {
    const router = Router();
    router.get("/", async (request, response) => {
      const visit = visitOf(request, response, page);
      const content = await page.view(visit);
      const notice = notices.get(visit.session);
      notices.delete(visit.session);
      const menu = pages.filter(
        (each) => allows(each, visit.person) && (each === page || !each.hidden?.(visit.person)),
      );
      response.send(layout(page, menu, visit, notice, content).markup);
    });
    for (const [name, act] of Object.entries(page.actions ?? {})) {
      router.post(`/${name}`, async (request, response) => {
        const visit = visitOf(request, response, page);
        let outcome: Outcome;
        let tone: Notice["tone"] = "good";
        try {
          outcome = await act(visit);
        } catch (error) {
          if (!(error instanceof Problem)) throw error;
          [outcome, tone] = [error.message, "bad"];
        }
        // A script that sent the form shows a refusal beside it, so that nothing typed is lost.
        const scripted = request.get("accept") === "application/json";
        const next =
          typeof outcome === "string" ? { say: outcome, go: cameFrom(request, page) } : outcome;
        const { say = "" } = next;
        if ("elsewhere" in next) {
          const words = html`${say} <a href="${next.elsewhere}">Go on there</a>`;
          return scripted ? void response.json(next) : refuse(response, 200, "Moved", words);
        }
        if (scripted && tone === "bad") return void response.json({ say: unmarked(say) });
        if (say) notices.set(visit.session, { tone, markdown: say });
        if (scripted) response.json({ go: next.go });
        else response.redirect(303, next.go);
      });
    }
    page.routes?.(router);
    return router;
  }

  const site = Router();
  site.use((request, response, next) => {
    response.set(HEADERS);
    if (request.get("user-agent") === TOOL_AGENT) {
      return refuse(response, 403, "Refused", "Reeve's own tools never open this page.");
    }
    if (!isOwnHost(request.get("host") ?? "", settings())) {
      return refuse(
        response,
        403,
        "Unknown address",
        html`To reach Reeve by this name, set <code>admin.publicUrl</code> in config.yaml.`,
      );
    }
    const origin = request.get("origin");
    if (origin === undefined || origin === originOf(request)) return next();
    refuse(response, 403, "Refused", "That request came from another site.");
  });
  // The page that asks for a sign-in needs its looks, and they hold nothing of anyone's.
  site.get(["/style.css", "/icon.svg"], express.static(STATIC, { cacheControl: false }));
  site.use(express.urlencoded({ limit: "256kb", parameterLimit: 100 }));
  const landing = (person: Person) =>
    pages.find((page) => allows(page, person) && page.greets?.(person))?.path ?? "/";
  site.use(signingIn(signIns, clock, (request) => originOf(request).startsWith("https:"), landing));
  site.use(signedIn(signIns), express.static(STATIC, { cacheControl: false, index: false }));
  for (const page of pages) {
    const router = serve(page);
    site.use(page.path, (request, response, next) =>
      allows(page, holderOf(response).person)
        ? router(request, response, next)
        : refuse(response, 403, "Not yours", "That page is the owner's."),
    );
  }
  site.use((_, response) =>
    refuse(response, 404, "No such page", html`<a href="/">Go to the home page.</a>`),
  );
  site.use(((error, _, response, next) => {
    if (response.headersSent) return next(error);
    const { status = error instanceof Problem ? 400 : 500 } = error as { status?: number };
    if (status >= 500) log.error({ err: error }, "the admin page failed");
    refuse(response, status, "That didn't work", wordsFor(error, status));
  }) satisfies ErrorRequestHandler);
  return site;
}

/** Any other name may be a hostile site's, pointed at this machine. A bare address can't be. */
export function isOwnHost(header: string, { host, publicUrl }: Config["admin"]): boolean {
  const asked = URL.parse(`http://${header}`);
  if (!asked || /[@/?#\\]/.test(header)) return false;
  const name = asked.hostname.replace(/^\[|\]$/g, "");
  if (isLoopback(name) || URL.parse(publicUrl ?? "")?.hostname === asked.hostname) return true;
  return !isLoopback(host) && (isIP(name) !== 0 || name === host.toLowerCase());
}

function wordsFor(error: unknown, status: number): string {
  if (error instanceof Problem) return error.message;
  if (status === 413) return "That is too large.";
  if (status < 500) return "That request can't be read.";
  if (storageFaultOf(error)) return UNSTORED;
  return "Something broke inside Reeve. It's in the log: run `reeve logs`.";
}

function allows({ needs }: Page, { role }: Person): boolean {
  return !needs || ABILITIES[role].includes(needs);
}

/** Only a path of this site, whatever the header says. */
function cameFrom(request: Request, page: Page): string {
  const from = URL.parse(request.get("referer") ?? "");
  return from && /^\/\w*$/.test(from.pathname) ? from.pathname + from.search : page.path;
}
