/** The frame of the chat. `static/chat.js` fills it. */
import { MAX_FILE_BYTES, type MenuEntry } from "../../../../core/channel.ts";
import type { Clock } from "../../../../core/clock.ts";
import type { Log } from "../../../../core/log.ts";
import { MAX_VOICE_SECONDS } from "../../../../core/speech.ts";
import type { WebChat } from "../../../../core/web-chat.ts";
import { html } from "../../html.ts";
import type { Page } from "../../page.ts";
import { chatRoutes, MAX_FILES, MAX_TEXT } from "./routes.ts";

const CLIP = html`<svg viewBox="0 0 24 24" aria-hidden="true"><path d="M16 7v9a4 4 0 0 1-8 0V6.5a2.5 2.5 0 0 1 5 0V15"/></svg>`;
const MICROPHONE = html`<svg viewBox="0 0 24 24" aria-hidden="true"><rect x="9" y="3.5" width="6" height="11" rx="3"/><path d="M6 11.5a6 6 0 0 0 12 0M12 17.5v3"/></svg>`;
const WAVES = html`<svg viewBox="0 0 24 24" aria-hidden="true"><path d="M4 10.5v3M8 7v10M12 4v16M16 8v8M20 10.5v3"/></svg>`;

export function chatPage(parts: {
  chat: WebChat;
  clock: Clock;
  log: Log;
  brain: { menu(): MenuEntry[] };
}): Page {
  const commands = () =>
    parts.brain
      .menu()
      .map(
        ({ name, summary }) =>
          html`<button type="button" value="/${name}"><b>/${name}</b> <span class="hint">${summary}</span></button>`,
      );

  return {
    path: "/chat",
    title: "Chat",
    script: "chat.js",
    style: "chat.css",
    view: () => html`<section class="chat" aria-label="Chat with Reeve">
<div id="scroller" tabindex="0" role="group" aria-label="Messages">
  <noscript><p class="notice warn">The chat needs JavaScript. Switch it on for this page.</p></noscript>
  <div id="welcome" hidden><h2>What can I do for you?</h2><p class="hint">Write in plain words, such as “remind me at 6pm to call Mum”. Type / to see the commands.</p></div>
  <div id="log" role="log" aria-label="Conversation" aria-live="off"></div>
  <div id="unsent"></div>
  <div id="working" hidden><span class="dots" aria-hidden="true"><i></i><i></i><i></i></span><button type="button" id="stop" class="quiet">Stop</button></div>
</div>
<form id="composer" data-most-bytes="${MAX_FILE_BYTES}" data-most-files="${MAX_FILES}" data-most-text="${MAX_TEXT}" data-most-seconds="${MAX_VOICE_SECONDS}">
  <div class="news" role="status"><p id="connection" class="warn"></p><p id="status"></p><span id="doing" class="unseen"></span></div>
  <div class="news"><p id="voice"></p></div>
  <div id="commands" role="group" aria-label="Commands" hidden>${commands()}</div>
  <div id="chosen" class="files"></div>
  <div class="entry">
    <input type="file" id="picker" multiple hidden>
    <button type="button" id="attach" class="quiet icon" aria-label="Attach files" title="Attach files">${CLIP}</button>
    <textarea id="words" rows="1" aria-label="Message" aria-describedby="keys" placeholder="Write to Reeve" enterkeyhint="send"></textarea>
    <button type="button" id="record" class="quiet icon" aria-pressed="false" aria-label="Record a voice note" title="Record a voice note">${MICROPHONE}</button>
    <button type="button" id="listen" class="quiet icon" aria-pressed="false" aria-label="Listening mode" title="Listening mode: talk without your hands">${WAVES}</button>
    <button class="primary">Send</button>
  </div>
  <p id="keys" class="hint">Enter sends. Shift and Enter starts a new line.</p>
</form>
</section>`,
    routes: (router) => chatRoutes(router, parts),
  };
}
