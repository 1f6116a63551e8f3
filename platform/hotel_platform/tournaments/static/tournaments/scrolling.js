// When a result comes in, the page is replaced. A wide bracket or cross-table stays scrolled as it was.

const scrolled = new Map();

document.addEventListener("scroll", ({ target }) => {
  if (target.dataset?.keepScroll) scrolled.set(target.dataset.keepScroll, target.scrollLeft);
}, true);

new MutationObserver(() => {
  for (const sheet of document.querySelectorAll("[data-keep-scroll]")) {
    sheet.scrollLeft = scrolled.get(sheet.dataset.keepScroll) ?? 0;
  }
}).observe(document.getElementById("main"), { childList: true });
