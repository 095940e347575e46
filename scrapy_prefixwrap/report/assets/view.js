// The report's data, and what the user is looking at. The panes listen here, not to each other.

export const report = JSON.parse(document.getElementById("data").textContent);

export const view = {
  section: null,
  page: null,
  /** The reason for not fitting whose page is shown. */
  misfit: null,
  /** The keys of the selected field, of the one under the pointer, and of the one being picked. */
  active: null,
  hover: null,
  picking: null,
};

const listeners = [];

/** Call the listener when one of the topics changes: a key of `view`, or an event. */
export function on(topics, listener) {
  listeners.push({ topics, listener });
}

export function announce(...changed) {
  for (const { topics, listener } of listeners) {
    if (topics.some((topic) => changed.includes(topic))) listener();
  }
}

export function show(changes) {
  const changed = Object.keys(changes).filter((key) => view[key] !== changes[key]);
  Object.assign(view, changes);
  announce(...changed);
}
