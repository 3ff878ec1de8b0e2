// Change the page to match new HTML, keeping what has not changed: focus, scrolling, open folds and drawn figures.

function morphChildren(shown, wanted) {
  const spares = new Map();
  for (const node of shown.childNodes) {
    const identity = identityOf(node);
    if (!spares.has(identity)) spares.set(identity, []);
    spares.get(identity).push(node);
  }
  const children = [...wanted.childNodes].map((node) => {
    const spare = spares.get(identityOf(node))?.shift();
    return spare ? morphNode(spare, node) : node;
  });
  for (const node of [...spares.values()].flat()) node.remove();
  let place = shown.firstChild;
  for (const node of children) {
    // Moving the focused control would end the typing or dragging, so the others move round it.
    while (place !== node && node.contains(document.activeElement)) {
      place = place.nextSibling;
      place.previousSibling.remove();
    }
    if (place === node) place = node.nextSibling;
    else shown.insertBefore(node, place);
  }
}

function identityOf(node) {
  return `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0]}`;
}

function morphNode(shown, wanted) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
  } else if ("figure" in wanted.dataset) {
    for (const name of ["data-figure", "style", "aria-label"]) shown.setAttribute(name, wanted.getAttribute(name));
  } else if (!("held" in wanted.dataset || shown.isEqualNode(wanted))) {
    for (const name of shown.getAttributeNames()) {
      if (name !== "open" && !wanted.hasAttribute(name)) shown.removeAttribute(name);
    }
    for (const { name, value } of wanted.attributes) {
      if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    }
    morphChildren(shown, wanted);
  }
  return shown;
}
