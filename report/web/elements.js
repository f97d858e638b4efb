// Builds elements. Text enters the page only as text nodes, and never as markup.
/* exported html, svg, label, svgLabel, checkbox, remark, followPointer */
"use strict";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Every second part is a subscript, which is written _{...}. */
function partsOf(text) {
  return text.split(/_\{(\w+)\}/);
}

function label(text) {
  return partsOf(text).map((part, i) => (i % 2 ? html("sub", {}, part) : part));
}

function svgLabel(text, attributes) {
  const parts = partsOf(text).map((part, i) =>
    svg("tspan", i % 2 ? { dy: 3, "font-size": "75%" } : { dy: i > 0 ? -3 : 0 }, part));
  return svg("text", attributes, parts);
}

function checkbox(id, text, onChange) {
  const box = html("input", { id, type: "checkbox" });
  box.addEventListener("change", () => onChange(box.checked));
  return html("label", {}, box, " ", text);
}

function remark(text) {
  return html("p", { class: "remark" }, label(text));
}

const pointerNote = html("div", { id: "pointer", hidden: "" });
document.body.append(pointerNote);

/**
 * Shows describe(x, y), in the units of the picture's viewBox, beside the pointer, unless it is
 * null. Returns a function to call when the picture has changed.
 */
function followPointer(picture, describe) {
  let pointer = null;
  const show = () => {
    const { x, y } = pointer.matrixTransform(picture.getScreenCTM().inverse());
    const text = describe(x, y);
    pointerNote.hidden = text === null;
    if (text === null) return;
    pointerNote.replaceChildren(...label(text));
    const rightmost = document.documentElement.clientWidth - pointerNote.offsetWidth - 4;
    pointerNote.style.left = `${Math.min(pointer.x + 14, rightmost)}px`;
    pointerNote.style.top = `${pointer.y + 14}px`;
  };
  picture.addEventListener("pointermove", (event) => {
    pointer = new DOMPoint(event.clientX, event.clientY);
    show();
  });
  picture.addEventListener("pointerleave", () => {
    pointer = null;
    pointerNote.hidden = true;
  });
  return () => pointer && show();
}
