// Conveniences only: every page works without this file.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];

// A refresh waits while someone is reading what it would replace.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (!event.target.matches("[hx-trigger^=every]")) return;
  const busy = document.activeElement?.closest("[data-live]") || !getSelection().isCollapsed;
  if (document.hidden || busy) event.preventDefault();
});

// A chosen filter applies at once, and empty ones stay out of the URL.
document.addEventListener("change", (event) => {
  if (event.target.matches("form.filters select")) event.target.form.requestSubmit();
});
document.addEventListener("formdata", ({ target, formData }) => {
  if (!target.matches("form.filters")) return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
}, true);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

if (navigator.clipboard) for (const button of all("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

// move focuses the nearest match after the focused element, or before it.
function move(selector, forward) {
  const here = document.activeElement;
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = all(selector).filter((element) => here.compareDocumentPosition(element) & side);
  beyond.at(forward ? 0 : -1)?.focus();
}

const shortcuts = new Map([
  ["j", () => move("[data-row]", true)],
  ["k", () => move("[data-row]", false)],
  ["f", () => move("[data-failure] [data-row]", true)],
  ["/", () => document.querySelector("input[type=search]")?.focus()],
  ["?", () => document.getElementById("shortcuts").togglePopover()],
]);

let previousKey;
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return document.activeElement.blur();
  const typing = event.target.closest("input, select, textarea");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !document.getElementById("shortcuts")) return;

  const page = previousKey === "g" && all("[data-go]").find((link) => link.dataset.go === event.key);
  const action = page ? () => page.click() : shortcuts.get(event.key);
  previousKey = event.key;
  if (!action) return;
  event.preventDefault();
  action();
});
