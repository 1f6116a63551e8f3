// Small comforts. Every page works without them.

/** Keep a region marked data-live="SECONDS" up to date, until the server stops marking it. */
async function keepFresh(region) {
  let shown = withoutTokens(region);
  while (region.dataset.live) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * region.dataset.live));
    if (document.hidden) continue;
    const fresh = await fetchRegion(region.id);
    if (!fresh || withoutTokens(fresh) === shown || isInUse(region)) continue;
    shown = withoutTokens(fresh);
    region.replaceWith(fresh);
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

document.querySelectorAll("[data-live]").forEach(keepFresh);
document.querySelectorAll("input[data-max-bytes]").forEach(refuseOversized);
