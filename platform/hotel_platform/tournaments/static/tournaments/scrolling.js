// A new result replaces the page's content. This keeps the scroll position of a wide bracket or cross-table.

const scrolled = new Map();

document.addEventListener("scroll", ({ target }) => {
  if (target.dataset?.keepScroll) scrolled.set(target.dataset.keepScroll, target.scrollLeft);
}, true);

new MutationObserver(() => {
  for (const sheet of document.querySelectorAll("[data-keep-scroll]")) {
    sheet.scrollLeft = scrolled.get(sheet.dataset.keepScroll) ?? 0;
  }
}).observe(document.getElementById("main"), { childList: true });

// A bracket that is too wide for the window opens at the current round.
const bracket = document.querySelector(".sheet.bracket");
const latest = bracket?.querySelector(".box.open") ?? [...(bracket?.querySelectorAll("a .box") ?? [])].at(-1);
if (latest) bracket.scrollLeft = latest.getBoundingClientRect().right - bracket.getBoundingClientRect().right + 24;
