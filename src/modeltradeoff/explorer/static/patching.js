// Updates the page in place, so that the focus, the scroll positions and half-typed text are kept.

function isSameElement(current, next) {
  // Nothing in a chart has a state, and replacing it is faster than comparing it.
  return current.nodeName === next.nodeName && current.id === next.id && next.nodeName !== "svg";
}

function copyAttributes(current, next) {
  for (const name of current.getAttributeNames()) {
    if (!next.hasAttribute(name)) current.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (current.getAttribute(name) !== value) current.setAttribute(name, value);
  }
}

function resetControl(control) {
  if (control.nodeName === "SELECT") {
    const options = [...control.options];
    control.selectedIndex = Math.max(options.findIndex((option) => option.defaultSelected), 0);
  } else if (control.type === "checkbox") {
    control.checked = control.defaultChecked;
  } else if (!(control.isBeingEdited && control === document.activeElement)) {
    // Assigning to a date that is being typed would restart its entry.
    if (control.value !== control.defaultValue) control.value = control.defaultValue;
  }
}

export function patchNode(current, next) {
  if (!isSameElement(current, next)) {
    current.replaceWith(document.importNode(next, true));
  } else if (current.nodeType !== Node.ELEMENT_NODE) {
    if (current.data !== next.data) current.data = next.data;
  } else {
    copyAttributes(current, next);
    const children = [...current.childNodes];
    next.childNodes.forEach((child, index) => {
      if (index < children.length) patchNode(children[index], child);
      else current.append(document.importNode(child, true));
    });
    for (const child of children.slice(next.childNodes.length)) child.remove();
    if (current.matches("input, select")) resetControl(current);
  }
}
