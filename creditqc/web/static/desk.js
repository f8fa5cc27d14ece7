// The keyboard, and sending a form without leaving its page. Every page also works without this.
"use strict";

const FIELDS = "input:not([type=hidden]), select, textarea";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const isShown = (element) => element.checkVisibility?.() ?? element.offsetParent !== null;

// A browser may be set to keep nothing. Then a draft or a preference is lost, and no more.
function kept(store, name, value) {
  try {
    if (value === undefined) return window[store].getItem(name);
    if (value === null) window[store].removeItem(name);
    else window[store].setItem(name, value);
  } catch {}
  return null;
}

// Keys ------------------------------------------------------------------------------------------

function step(by) {
  const stops = all("[data-stop]");
  const here = stops.findIndex((stop) => stop.closest("tr, li").contains(document.activeElement));
  const stop = stops[here < 0 ? 0 : here + by];
  stop?.focus({ preventScroll: true });
  stop?.scrollIntoView({ block: stop.tagName === "SUMMARY" ? "start" : "nearest" });
  if (stop?.tagName === "SUMMARY") stop.parentElement.open = true;
}

// No key confirms an attachment that has not been on the screen: it brings that up instead.
const seen = new WeakSet();

function noteSeen() {
  for (const paper of all(".paper")) {
    const { top, bottom } = paper.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight - 160) seen.add(paper);
  }
}
window.addEventListener("scroll", noteSeen, { passive: true });

function confirmOnceSeen(button) {
  noteSeen();
  const unseen = all(".paper:not(.struck)", button.closest(".line")).find((one) => !seen.has(one));
  if (unseen) unseen.scrollIntoView({ block: "start" });
  else button.click();
}

function enter(action) {
  const field = all(FIELDS, action)[0] ?? action.querySelector("summary");
  field.focus();
  if (field.tagName === "TEXTAREA") field.select();
}

function press(key) {
  const offered = all(`[data-key="${CSS.escape(key)}"]`).filter(isShown);
  const line = document.activeElement.closest(".line");
  // A line's own keys never reach across to another line.
  const target = offered.find((one) => !line || (one.closest(".line") ?? line) === line);
  if (!target) return false;
  if (target.tagName === "SUMMARY") {
    target.parentElement.open = true;
    enter(target.parentElement);
  } else if (target.matches(FIELDS)) target.focus();
  else if (target.name === "as_coded") confirmOnceSeen(target);
  else target.click();
  return true;
}

document.addEventListener("keydown", (event) => {
  const shortcut = (event.ctrlKey || event.metaKey) && event.key !== "Enter";
  if (shortcut || event.altKey || event.isComposing) return;
  if (document.querySelector("dialog[open]")) return;
  const { key, target } = event;
  const action = target.closest("details.action[open]");
  if (key === "Escape") {
    if (action) action.open = false;
    // The bar is always in view, but a browser would scroll to where it stands in the page.
    if (action) action.querySelector("summary").focus({ preventScroll: !!action.closest(".desk") });
    else target.blur();
  } else if (key === "Enter" && action && target.matches(FIELDS) && !event.shiftKey) {
    // A phone's keyboard has no Shift+Enter, and its Enter is taken for a new line.
    if (target.tagName === "TEXTAREA" && matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    if (!event.repeat) target.form.requestSubmit();
  } else if (!target.matches(FIELDS) && kept("localStorage", "keys") !== "off") {
    if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
    else if (event.repeat || !press(key)) return;
    event.preventDefault();
  }
});

document.addEventListener("click", (event) => {
  const summary = event.target.closest("details.action > summary");
  const yes = event.target.closest("button[name=as_coded]");
  const needed = yes && all("[data-needed]", yes.form).find((field) => !field.value);
  if (needed && !yes.form.reason.value) {
    // The line cannot be checked without this figure, so ask for it now. Enter records.
    event.preventDefault();
    yes.form.reason.value = yes.value;
    needed.focus();
  } else if (summary && !summary.parentElement.open) {
    event.preventDefault();
    summary.parentElement.open = true;
    enter(summary.parentElement);
  } else if (event.target.closest("[data-keys]")) document.getElementById("keys").showModal();
});

// Forms -----------------------------------------------------------------------------------------

let sending = false;

function refuse(form, message, lookAgain) {
  const fault = Object.assign(document.createElement("p"), { className: "fault", role: "alert" });
  fault.append(message, " ");
  form.append(fault);
  if (lookAgain) {
    const link = Object.assign(document.createElement("a"), { textContent: lookAgain });
    link.href = document.querySelector("[data-again]")?.dataset.again ?? location.href.split("#")[0];
    fault.append(link);
    link.focus();
  }
  fault.scrollIntoView({ block: "nearest" });
}

async function send(form, button) {
  const response = await fetch(form.getAttribute("action"), {
    method: "POST",
    headers: { "X-Requested-With": "desk" },
    body: new URLSearchParams(new FormData(form, button)),
  });
  if (response.status === 204) return { address: response.headers.get("Location") };
  if (response.status === 401) {
    return { message: "You are not signed in, so nothing was recorded.", again: "Sign in" };
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const message = page.querySelector(".message p")?.textContent;
  if (!message) throw new Error(response.statusText);
  return { message, again: { 403: "Reload the page", 409: "Show it as it is now" }[response.status] };
}

// If it fails, the person is still on the page that they saw, with what they typed.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-action]")) return;
  event.preventDefault();
  if (sending) return;
  sending = true;
  form.ariaBusy = "true";
  form.querySelector(".fault")?.remove();
  const outcome = await send(form, event.submitter).catch(() => ({
    message: "The board did not answer. Try again: if this got through, it is not recorded twice.",
  }));
  const draft = form.querySelector("textarea");
  if (draft) kept("sessionStorage", form.dataset.action, outcome.address ? null : draft.value);
  if (outcome.address) return location.assign(outcome.address);
  sending = false;
  form.ariaBusy = null;
  refuse(form, outcome.message, outcome.again);
});

for (const draft of all("form[data-action] textarea")) {
  draft.value = kept("sessionStorage", draft.form.dataset.action) ?? draft.value;
}

// Back must show the memo as it is now, not a copy from before the action.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());

const keysOn = document.getElementById("keys-on");
if (keysOn) {
  keysOn.checked = kept("localStorage", "keys") !== "off";
  keysOn.addEventListener("change", () => kept("localStorage", "keys", keysOn.checked ? null : "off"));
  for (const button of all("[data-keys]")) button.hidden = false;
}
