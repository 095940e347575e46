// Small helpers for the report's own document.

export const byId = (id) => document.getElementById(id);

/** Make an element. A child that is a string becomes text, so page text is never markup. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Scroll only the given container, so that the rest of a narrow screen stays where it is. */
export function scrollWithin(container, element) {
  const [outer, inner] = [container.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    container.scrollTop += inner.top - outer.top - outer.height / 3;
  }
  container.scrollLeft += Math.min(inner.left - outer.left, Math.max(inner.right - outer.right, 0));
}
