// The settings form shows times in the organiser's time zone, and hides the fields that the format does not use.

const form = document.getElementById("settings");
const times = [...form.querySelectorAll("input[type=datetime-local]")];

/** The server renders UTC: without a Z at first, and with one when it returns an invalid form. */
function showInLocalTime(input) {
  const given = input.getAttribute("value");
  if (!given) return;
  const instant = new Date(given.endsWith("Z") ? given : `${given}Z`);
  if (Number.isNaN(instant.getTime())) return;
  input.value = new Date(instant - instant.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function submitInUtc({ formData }) {
  for (const input of times) {
    const instant = new Date(input.value);
    if (!Number.isNaN(instant.getTime())) formData.set(input.name, instant.toISOString());
  }
}

function toggleFields() {
  const { format, seeding } = form.elements;
  if (!format) return;
  const groups = format.value === "groups_knock_out";
  const league = ["swiss", "round_robin"].includes(format.value);
  const applies = {
    rounds: format.value === "swiss",
    groups,
    qualifiers: groups,
    league_deals: league || groups,
    knock_out_deals: !league,
    final_deals: !league,
    tie_deals: !league,
    tie_cap: !league,
    ladder: seeding.value === "ladder",
  };
  for (const [name, shown] of Object.entries(applies)) {
    const field = form.elements[name].closest(".field");
    field.hidden = !shown && !field.querySelector(".errorlist");
  }
}

times.forEach(showInLocalTime);
document.getElementById("zone")?.replaceChildren(`your zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}`);
form.addEventListener("formdata", submitInUtc);
form.addEventListener("change", toggleFields);
toggleFields();
