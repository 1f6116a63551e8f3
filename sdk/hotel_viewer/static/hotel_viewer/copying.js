// Buttons that copy text.

import { html } from "./dom.js";
import { icon } from "./marks.js";

async function copy(text, near) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A site served over plain HTTP, as on a classroom's network, has no clipboard API.
    const field = html("textarea", { class: "hv-unseen", readonly: "" }, text);
    near.after(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    near.focus();
    return copied;
  }
}

export function copyButton(iconName, label, textOf) {
  const caption = html("span", { "aria-live": "polite" }, label);
  const onclick = async () => {
    caption.textContent = (await copy(textOf(), button)) ? "Copied" : "The browser refused to copy";
    setTimeout(() => (caption.textContent = label), 1500);
  };
  const button = html("button", { type: "button", class: "hv-pill", onclick }, icon(iconName), caption);
  return button;
}
