// Buttons and status messages that the viewer and the practice page share.

import { fill, html } from "./dom.js";
import { icon } from "./icons.js";

export const pillButton = (onclick, ...children) =>
  html("button", { type: "button", class: "hv-pill", onclick }, children);

export function iconButton(name, label, onclick) {
  const attributes = { type: "button", class: "hv-button", "aria-label": label, title: label, onclick };
  return html("button", attributes, icon(name));
}

export function showLoading(root) {
  fill(root, html("p", { class: "hv-message", role: "status" }, "Setting up the board…"));
}

export function showLoadError(root, message, retry) {
  fill(root, html("p", { class: "hv-message", role: "alert" }, `${message} `, pillButton(retry, "Try again")));
}

async function copyText(text, anchor) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A site served over plain HTTP, as on a classroom's network, has no clipboard API.
    const field = html("textarea", { class: "hv-visually-hidden", readonly: "" }, text);
    anchor.after(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    anchor.focus();
    return copied;
  }
}

export function copyButton(iconName, label, getText) {
  const caption = html("span", { "aria-live": "polite" }, label);
  const onclick = async () => {
    caption.textContent = (await copyText(getText(), button)) ? "Copied" : "The browser refused to copy";
    setTimeout(() => (caption.textContent = label), 1500);
  };
  const button = pillButton(onclick, icon(iconName), caption);
  return button;
}
