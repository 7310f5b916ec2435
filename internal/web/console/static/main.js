// Signs the user in, and shows the page that the address names.

import { forgetDrafts } from "./forms/drafts.js";
import { countIncidents, incidentAlert } from "./lib/alert.js";
import { provider, request, token } from "./lib/api.js";
import { clearNotice, notify } from "./lib/dialog.js";
import { h, render } from "./lib/dom.js";
import { show } from "./lib/live.js";
import { claimStep, place } from "./lib/place.js";
import { restoreScroll } from "./lib/scroll.js";
import { can, identify, me } from "./lib/session.js";
import { askOtherTabs, forgetVisit, hasMissedSignOut, joinVisit, listenToOtherTabs, signOutOtherTabs } from "./lib/tabs.js";
import { button, empty, heading } from "./lib/widgets.js";
import { instancePage } from "./instance/page.js";
import { incidentsPage } from "./pages/incidents.js";
import { instancesPage } from "./pages/instances.js";
import { messagesPage } from "./pages/messages.js";
import { processPage } from "./pages/process.js";
import { processesPage } from "./pages/processes.js";
import { renewSession, signInPage } from "./pages/signin.js";
import { storePage } from "./pages/store.js";
import { taskPage } from "./pages/task.js";
import { tasksPage } from "./pages/tasks.js";

// #/NAME?QUERY is a section's list, and #/NAME/ID?QUERY one of its items.
const sections = [
  { name: "instances", title: "Instances", roles: ["read"], list: instancesPage, item: instancePage },
  { name: "incidents", title: "Incidents", roles: ["read"], list: incidentsPage },
  { name: "messages", title: "Messages", roles: ["read"], list: messagesPage },
  { name: "tasks", title: "Tasks", roles: ["tasks", "read"], list: tasksPage, item: taskPage },
  { name: "processes", title: "Processes", roles: ["send", "read"], list: processesPage, item: processPage },
  { name: "store", title: "Store", roles: ["admin"], list: storePage },
];

const main = document.getElementById("page");
const allowed = () => sections.filter(({ roles }) => can(...roles));
const notice = (title, text) => ({ title, load: () => ({}), view: () => [heading(title), empty(text)] });
const loadingPage = (awaited) => ({ title: "Loading", load: () => awaited.catch(() => null), view: () => null });

function drawBar(current) {
  render(document.getElementById("bar"),
    button("Skip to content", () => main.focus(), { class: "skip" }),
    h("a.brand", { href: "#/" }, h("img", { src: "console/icon.svg", alt: "" }), "bpelrun"),
    h("nav", { "aria-label": "Sections" }, allowed().map((section) =>
      h("a", { key: section.name, href: `#/${section.name}`, "aria-current": section === current && "page" }, section.title))),
    can("read") && incidentAlert,
    me?.name && h("div.actions", h("span.muted", `${me.name} (${me.roles.join(", ") || "no role"})`),
      (token.get() || provider.signIn) && button("Sign out", signOut)));
}

function pageOf(section, id, query) {
  if (allowed().length === 0) return notice("No access", "You are signed in, but have no role for the console. Ask an administrator for one.");
  if (!section || (id && !section.item)) return notice("No such page", "The console has no page at this address.");
  if (!can(...section.roles)) return notice(section.title, `This page needs a token with the role ${section.roles.join(" or ")}.`);
  return id ? section.item(id, query) : section.list();
}

function route() {
  if (!me) return;
  if (location.hash === "#/signed-in") {
    window.close();
    return show(notice("Signed in", "Close this tab, and go on in the one that you came from."));
  }
  claimStep(me.name);
  const [, name, rest] = location.hash.split("?")[0].split("/");
  // Unlike decodeURIComponent, this does not throw on an address that was cut short.
  const id = new URLSearchParams(`id=${rest ?? ""}`).get("id");
  const section = name ? sections.find((s) => s.name === name) : allowed()[0];
  drawBar(section);
  restoreScroll(show(pageOf(section, id, place()), refused));
  main.focus({ preventScroll: true });
}

const hasSession = () => provider.signIn && !token.get();

function refused() {
  if (hasSession()) return renewSession(start);
  token.forget();
  start();
}

async function signOut() {
  try {
    if (provider.signIn) await request("POST", "console/signout");
  } catch (problem) {
    return notify(`You are still signed in. ${problem.message}`);
  }
  signOutOtherTabs();
  leave();
}

/** Leaves nothing of a user who has signed out for the next one to find. */
function leave() {
  forgetDrafts();
  clearNotice();
  forgetVisit();
  for (const box of document.querySelectorAll("dialog")) box.close();
  history.replaceState(null, "", "#/");
  start();
}

function signedIn() {
  joinVisit();
  route();
}

async function start() {
  if (hasMissedSignOut()) return leave();
  const identified = identify();
  // The server may be slow to answer, and the last user's page must not stay until it does.
  drawBar();
  show(loadingPage(identified));
  try {
    await identified;
  } catch (problem) {
    const isRefused = problem.status === 403 && provider.signIn;
    if (problem.status !== 401 && !isRefused) return show(notice("No connection", `${problem.message} Reload the page to try again.`));
    token.forget();
    if (await askOtherTabs(start)) return;
    await show(signInPage(signedIn, isRefused && problem));
    return main.querySelector("button.provider, input")?.focus();
  }
  route();
}

addEventListener("hashchange", route);
document.addEventListener("visibilitychange", () => hasMissedSignOut() && leave());
main.addEventListener("refreshed", countIncidents);
listenToOtherTabs(leave);
if (JSON.rawJSON) start();
else show(notice("This browser is too old", "The console needs Chrome 123, Firefox 135, Safari 18.4 or newer."));
