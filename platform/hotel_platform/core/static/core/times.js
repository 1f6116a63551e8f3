// The server writes and reads times in UTC. These functions show and send them in the browser's time zone.

const LOCAL_TIME = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

function showLocalTime(time) {
  time.title = time.textContent;
  time.textContent = LOCAL_TIME.format(new Date(time.dateTime));
}

/** The value has no Z at first, and has one when the server returns an invalid form. */
function useLocalZone(input) {
  const given = input.getAttribute("value") ?? "";
  const instant = new Date(given.endsWith("Z") ? given : `${given}Z`);
  if (!Number.isNaN(instant.getTime())) {
    input.value = new Date(instant - instant.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
  input.form.addEventListener("formdata", ({ formData }) => {
    const chosen = new Date(input.value);
    if (!Number.isNaN(chosen.getTime())) formData.set(input.name, chosen.toISOString());
  });
}

/** Count from the server's clock, since a deadline is kept by that and the user's may be wrong. */
function startCountdown(element) {
  const end = Date.now() + 1000 * Number(element.dataset.countdown);
  function update() {
    const left = Math.floor((end - Date.now()) / 1000);
    const [days, hours, minutes] = [left / 86_400, (left / 3600) % 24, (left / 60) % 60].map(Math.floor);
    const parts = days ? `${days} d ${hours} h` : hours ? `${hours} h ${minutes} min` : `${minutes} min ${left % 60} s`;
    element.textContent = left < 0 ? "(now passed)" : `(in ${parts})`;
    if (left >= 0 && element.isConnected) setTimeout(update, 1000);
  }
  update();
}

export function localiseTimes(region) {
  region.querySelectorAll("time[data-local]").forEach(showLocalTime);
  region.querySelectorAll("input[type=datetime-local]").forEach(useLocalZone);
  region.querySelectorAll("[data-countdown]").forEach(startCountdown);
  for (const label of region.querySelectorAll("[data-zone]")) {
    label.textContent = `your zone, ${LOCAL_TIME.resolvedOptions().timeZone}`;
  }
}
