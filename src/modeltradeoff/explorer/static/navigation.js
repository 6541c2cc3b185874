// Turns clicks and changed controls into addresses, and shows the page that the server renders for
// each. The address is the only state.

import { patchNode } from "./patching.js";

// A search that ends sooner is shown without its spinner, so that the page does not flash.
const SPINNER_DELAY_MS = 120;
const progress = document.getElementById("progress");
let controller = new AbortController();
// Where the user is going, which is ahead of the shown page while a request is open.
let targetUrl = new URL(location);

// A control can be redrawn elsewhere, as a threshold is when its model changes rank.
let focusedId = "";

function getPage() {
  return document.getElementById("page");
}

async function fetchDocument(url, signal, headers = {}) {
  const response = await fetch(url, { signal, headers });
  const parsed = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!parsed.getElementById("page")) {
    throw new Error(`The explorer failed (status ${response.status}). Its terminal has the cause.`);
  }
  return parsed;
}

function isPending(parsed) {
  return "pending" in parsed.getElementById("page").dataset;
}

function showDocument(parsed) {
  const previousStep = document.querySelector("main").id;
  document.title = parsed.title;
  if (document.activeElement !== document.body) focusedId = document.activeElement.id;
  patchNode(getPage(), parsed.getElementById("page"));
  if (document.activeElement === document.body) {
    document.getElementById(focusedId)?.focus({ preventScroll: true });
  }
  if (!isPending(parsed)) focusedId = "";
  if (document.querySelector("main").id !== previousStep) scrollTo(0, 0);
  progress.hidden = true;
  adoptAddress();
}

// The server's address also names the defaults that it chose, such as the pair and the row.
function adoptAddress() {
  targetUrl = new URL(getPage().dataset.address ?? location, location);
  history.replaceState(null, "", targetUrl);
}

// All content goes, since it belongs to another address than the one that is now shown.
function showFailure(error) {
  const message = document.createElement("p");
  message.className = "error";
  message.role = "alert";
  message.textContent =
    error instanceof TypeError
      ? "The explorer does not answer. Start it again on the same port, then reload this page."
      : error.message;
  const main = document.createElement("main");
  main.append(message);
  getPage().replaceChildren(main);
  delete getPage().dataset.pending;
  progress.hidden = true;
}

async function loadPage(url, parsed = null) {
  controller.abort();
  controller = new AbortController();
  const { signal } = controller;
  targetUrl = url;
  progress.hidden = parsed !== null;
  document.body.ariaBusy = "true";
  let timer;
  try {
    parsed ??= await fetchDocument(url, signal);
    while (isPending(parsed)) {
      if (parsed !== document) {
        timer ??= setTimeout(() => {
          timer = undefined;
          if (!signal.aborted) showDocument(parsed);
        }, SPINNER_DELAY_MS);
      }
      parsed = await fetchDocument(url, signal, { "X-Search": "1" });
    }
    showDocument(parsed);
  } catch (error) {
    if (signal.aborted) return;
    showFailure(error);
  } finally {
    clearTimeout(timer);
  }
  document.body.ariaBusy = "false";
}

function openUrl(url) {
  if (url.href !== location.href) history.pushState(null, "", url);
  loadPage(url);
}

// A link was rendered for the shown page. Changes that are still loading are applied to it.
function mergePendingChanges(url) {
  const shown = new URL(getPage().dataset.address ?? location, location).searchParams;
  const pending = targetUrl.searchParams;
  const linked = url.searchParams;
  const isSameRow = ["row", "occurrence"].every((name) => linked.get(name) === shown.get(name));
  for (const name of new Set([...shown.keys(), ...pending.keys()])) {
    const isUnchanged = pending.get(name) === shown.get(name);
    const isSetByLink = linked.get(name) !== shown.get(name);
    if (isUnchanged || isSetByLink || (name.startsWith("edit.") && !isSameRow)) continue;
    if (pending.has(name)) linked.set(name, pending.get(name));
    else linked.delete(name);
  }
}

function handleClick(event) {
  const link = event.target.closest("a[href^='/']:not([download], [href='/'])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const url = new URL(link.getAttribute("href"), location);
  mergePendingChanges(url);
  openUrl(url);
}

// A control sets the parameter of its name, and removes those that start as `data-clear` lists.
function handleChange({ target: control }) {
  delete control.isBeingEdited;
  const url = new URL(targetUrl);
  const prefixes = control.dataset.clear?.split(" ") ?? [];
  for (const name of [...url.searchParams.keys()]) {
    if (prefixes.some((prefix) => name.startsWith(prefix))) url.searchParams.delete(name);
  }
  let value = control.value;
  if (control.type === "checkbox") value = control.checked ? "1" : "0";
  else if (control.tagName === "INPUT") value = value.trim();
  if (value === "" || value === control.dataset.default) url.searchParams.delete(control.name);
  else url.searchParams.set(control.name, value);
  openUrl(url);
}

function handleHistoryChange() {
  const url = new URL(location);
  // A link within the page changes only the fragment.
  const isSamePage = url.pathname === targetUrl.pathname && url.search === targetUrl.search;
  if (!isSamePage) loadPage(url);
}

document.addEventListener("click", handleClick);
document.addEventListener("change", handleChange);
document.addEventListener("input", (event) => (event.target.isBeingEdited = true));
addEventListener("popstate", handleHistoryChange);
const requestedUrl = targetUrl;
adoptAddress();
if (isPending(document)) loadPage(requestedUrl, document);
else document.body.ariaBusy = "false";
