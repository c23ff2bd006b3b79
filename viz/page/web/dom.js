// Making elements. All text is set as text, so a label can never become markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const paragraph = (className, ...children) => element("p", { className }, ...children);
export const heading = (text) => element("h2", {}, text);
export const button = (text, onclick, properties = {}) => element("button", { onclick, ...properties }, text);

export const MOST_LISTED = 200;

export function listOf(items, make) {
  const rest = items.length - MOST_LISTED;
  const made = items.slice(0, MOST_LISTED).map((item) => make(item));
  return rest > 0 ? [...made, paragraph("hint", `and ${rest} more: find one by its name`)] : made;
}

// Fill a section anew. A control that had the focus gets it back, if it has an id.
export function refill(section, parts) {
  const { id, selectionStart, selectionEnd } = section.contains(document.activeElement) ? document.activeElement : {};
  section.replaceChildren(...parts);
  if (!id) return;
  $(id)?.focus({ preventScroll: true });
  $(id)?.setSelectionRange?.(selectionStart, selectionEnd);
}
