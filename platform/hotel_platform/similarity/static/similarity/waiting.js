// Reloads the page once the report that it waits for is ready.

const PAUSE_MS = 2000;
const notice = document.querySelector("[data-waits-for]");

async function poll() {
  const response = await fetch(`${notice.dataset.waitsFor}?limit=1`).catch(() => null);
  if (response?.ok && (await response.json()).is_current) location.reload();
  else if (![401, 403, 404].includes(response?.status)) setTimeout(poll, PAUSE_MS);
}

if (notice) setTimeout(poll, PAUSE_MS);
