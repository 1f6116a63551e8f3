// The settings form: times in the organiser's own zone, and only the fields that the format uses.

const form = document.getElementById("settings");
const times = [...form.querySelectorAll("input[type=datetime-local]")];

/** The server writes UTC. A form that it sends back has the instants that this script gave it. */
function showInOwnZone(input) {
  const given = input.getAttribute("value");
  if (!given) return;
  const instant = new Date(given.endsWith("Z") ? given : `${given}Z`);
  if (Number.isNaN(instant.getTime())) return;
  input.value = new Date(instant - instant.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function sendAsInstants({ formData }) {
  for (const input of times) {
    const instant = new Date(input.value);
    if (!Number.isNaN(instant.getTime())) formData.set(input.name, instant.toISOString());
  }
}

function showWhatApplies() {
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

times.forEach(showInOwnZone);
document.getElementById("zone")?.replaceChildren(`your zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}`);
form.addEventListener("formdata", sendAsInstants);
form.addEventListener("change", showWhatApplies);
showWhatApplies();
