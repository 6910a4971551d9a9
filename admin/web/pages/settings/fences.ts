/** The forms that say what tools may reach: folders, commands, the desktop, sites and the browser. */
import { LIST, oneOf, PATHS, WHOLE } from "./kinds.ts";
import type { Section } from "./sections.ts";

export const FENCE_SECTIONS: Section[] = [
  {
    tab: "Files",
    title: "Closed folders",
    about:
      "No tool opens these, whatever is granted. Passwords, keys and Reeve's own data are always closed.",
    path: ["files"],
    fields: [
      {
        key: "deny",
        label: "Folders and files",
        kind: PATHS,
        example: "~/Documents/Medical; ~/Tax",
        help: "Whole paths, with semicolons between them.",
      },
    ],
  },
  {
    tab: "Files",
    title: "Commands",
    about: "In the sandbox, a command sees only the workspace and granted folders.",
    path: ["shell"],
    fields: [
      { key: "seconds", label: "Seconds that one may take", kind: WHOLE },
      { key: "memory", label: "Megabytes of memory", kind: WHOLE },
      {
        key: "sandbox",
        label: "Use the sandbox",
        kind: oneOf(["true", "Yes"], ["false", "No: ask me each time"]),
        help: "Without it, a command that you allow can do all that your account can.",
        advanced: true,
      },
    ],
  },
  {
    tab: "General",
    title: "Desktop",
    about: "Reeve can see this machine's screen and use its mouse and keyboard, on X11 only.",
    path: ["desktop"],
    fields: [
      {
        key: "enabled",
        label: "Use the desktop",
        kind: oneOf(["false", "No"], ["true", "Yes: ask me for each task"]),
        help: "A task that you allow can do all that you can at the keyboard. F12 stops it.",
      },
    ],
  },
  {
    tab: "Network",
    title: "Closed sites",
    about: "No tool opens these, or any name that ends in one of them.",
    path: ["web"],
    fields: [
      {
        key: "deny",
        label: "Sites",
        kind: LIST,
        example: "mybank.example",
        help: "Names or addresses, with commas between them.",
      },
    ],
  },
  {
    tab: "Browser",
    title: "Which browser",
    about: "Reeve starts a Chrome or Chromium of its own for each task.",
    path: ["browser"],
    fields: [
      { key: "program", label: "Program", example: "The first that is found" },
      {
        key: "chromeUrl",
        label: "Your own Chrome's debugging address",
        example: "http://127.0.0.1:9222",
        help: "Used only when you ask for it, and only after you allow the task.",
        advanced: true,
      },
      {
        key: "sandbox",
        label: "Use the browser's own sandbox",
        kind: oneOf(["true", "Yes"], ["false", "No"]),
        help: "Turn it off only if Reeve says that it can't start with it.",
        advanced: true,
      },
    ],
  },
  {
    tab: "Network",
    title: "Your own network",
    about:
      "Reeve's tools stay away from the devices in your home, apart from those named here. They never open this page.",
    path: ["web"],
    fields: [
      {
        key: "allowPrivate",
        label: "Devices that tools may open",
        kind: LIST,
        example: "nas.local, 192.168.1.20:8123",
        help: "Names or addresses, with commas between them.",
      },
    ],
  },
];
