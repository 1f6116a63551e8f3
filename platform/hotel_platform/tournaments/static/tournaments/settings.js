// The settings form hides the fields that the format does not use.

const form = document.getElementById("settings");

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

form.addEventListener("change", toggleFields);
toggleFields();
