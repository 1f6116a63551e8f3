// Small comforts. Every page works without them.

/** Keep a region marked data-live="SECONDS" up to date, until the server stops marking it. */
async function keepFresh(region) {
  let shown = withoutTokens(region); // As it was sent: `adorn` has not run yet.
  while (region.dataset.live) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * region.dataset.live));
    if (document.hidden) continue;
    const fresh = await fetchRegion(region.id);
    if (!fresh || withoutTokens(fresh) === shown || isInUse(region)) continue;
    shown = withoutTokens(fresh);
    region.replaceWith(fresh);
    adorn(fresh);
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

/** A form's token differs in every answer, and is no news. */
function withoutTokens(region) {
  return region.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
}

/** Replacing the region would take away the reader's place in it. */
function isInUse(region) {
  const selection = getSelection();
  return (
    region.querySelector(":focus-visible, :active, pre:hover") !== null ||
    (!selection.isCollapsed && region.contains(selection.anchorNode))
  );
}

/** The server hangs up on an oversized upload, which a browser may show as a network error. */
function refuseOversized(input) {
  input.addEventListener("change", () => {
    const most = Number(input.dataset.maxBytes);
    const fits = [...input.files].every((file) => file.size <= most);
    input.setCustomValidity(fits ? "" : `This file is over ${most / 2 ** 20} MiB. Leave out what the bot does not need.`);
    input.reportValidity();
  });
}

const LOCAL_TIME = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

function showInOwnZone(time) {
  time.title = time.textContent;
  time.textContent = LOCAL_TIME.format(new Date(time.dateTime));
}

function offerCopy(source) {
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

/** A box that scrolls sideways must be within the keyboard's reach. */
function reachIfScrolling(sheet) {
  if (sheet.scrollWidth > sheet.clientWidth) sheet.tabIndex = 0;
}

function adorn(region) {
  region.querySelectorAll("time[data-local]").forEach(showInOwnZone);
  region.querySelectorAll("[data-copy]").forEach(offerCopy);
  region.querySelectorAll(".sheet, pre").forEach(reachIfScrolling);
}

function markCurrentSection() {
  const links = [...document.querySelectorAll(".masthead nav a")];
  links.find((link) => location.pathname.startsWith(link.pathname))?.setAttribute("aria-current", "true");
}

document.querySelectorAll("[data-live]").forEach(keepFresh);
adorn(document);
markCurrentSection();
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.querySelector("button[data-print]")?.addEventListener("click", () => print());
document.querySelectorAll("input[data-max-bytes]").forEach(refuseOversized);
