// Optional enhancements. Every page works without JavaScript.

import { localiseTimes } from "./times.js";

/** Keep a region marked data-live="SECONDS" up to date, until the server stops marking it. */
async function keepUpdated(region) {
  let shown = getStableHtml(region); // As it was sent: `enhance` has not run yet.
  while (region.dataset.live) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * region.dataset.live));
    if (document.hidden) continue;
    const fresh = await fetchRegion(region.id);
    if (!fresh || getStableHtml(fresh) === shown || isInUse(region)) continue;
    shown = getStableHtml(fresh);
    region.replaceWith(fresh);
    enhance(fresh);
    region = fresh;
  }
}

async function fetchRegion(id) {
  try {
    const response = await fetch(location.href);
    return new DOMParser().parseFromString(await response.text(), "text/html").getElementById(id);
  } catch {
    return null; // The server may be restarting.
  }
}

/** CSRF tokens, form ids and countdowns differ in every response, so they do not count as a change. */
function getStableHtml(region) {
  return region.outerHTML.replace(/name="(csrfmiddlewaretoken|form_id)" value="\w+"|data-countdown=[^<]*/g, "");
}

/** Replacing the region would lose the user's focus, selection or scroll position. */
function isInUse(region) {
  const selection = getSelection();
  return (
    region.querySelector(":focus-visible, :active, pre:hover") !== null ||
    (!selection.isCollapsed && region.contains(selection.anchorNode))
  );
}

/** The server closes the connection on an oversized upload, which a browser may show as a network error. */
function validateFileSize(input) {
  input.addEventListener("change", () => {
    const maxBytes = Number(input.dataset.maxBytes);
    const fits = [...input.files].every((file) => file.size <= maxBytes);
    input.setCustomValidity(fits ? "" : `This file is over ${maxBytes / 2 ** 20} MiB. Leave out what the bot does not need.`);
    input.reportValidity();
  });
}

/** A newly chosen file replaces the one that the page has kept, which then need not be sent. */
function dropKeptFileOnChange(label) {
  label.previousElementSibling.addEventListener("change", () => label.remove());
}

function addCopyButton(source) {
  const button = Object.assign(document.createElement("button"), {
    type: "button", className: "button quiet small", textContent: "Copy", ariaLive: "polite",
  });
  button.addEventListener("click", () => {
    // The newer navigator.clipboard does not exist over plain HTTP, as in a classroom.
    getSelection().selectAllChildren(source);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  const row = Object.assign(document.createElement("div"), { className: "copyable" });
  source.replaceWith(row);
  row.append(source, button);
}

/** A box that scrolls sideways must be reachable with the keyboard. */
function makeFocusableIfScrollable(sheet) {
  if (sheet.scrollWidth > sheet.clientWidth) sheet.tabIndex = 0;
}

function enhance(region) {
  localiseTimes(region);
  region.querySelectorAll("[data-copy]").forEach(addCopyButton);
  region.querySelectorAll(".sheet, pre").forEach(makeFocusableIfScrollable);
}

function markCurrentSection() {
  const links = [...document.querySelectorAll(".masthead nav a[href^='/']")];
  links.find((link) => location.pathname.startsWith(link.pathname))?.setAttribute("aria-current", "true");
}

document.querySelectorAll("[data-live]").forEach(keepUpdated);
enhance(document);
markCurrentSection();
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.querySelector("button[data-print]")?.addEventListener("click", () => print());
document.querySelectorAll("input[data-max-bytes]").forEach(validateFileSize);
document.querySelectorAll(".kept-file").forEach(dropKeptFileOnChange);
