// The page's data, and the making of elements. Users' text enters the document only as text nodes.

const $ = (selector) => document.querySelector(selector);
const packed = Uint8Array.from(atob($("#data").textContent), (letter) => letter.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
const { dags, drawings, sources } = await new Response(unpacked).json();
const links = [...document.querySelectorAll("#dags a")];
const canvas = $("#canvas"), panel = $("#panel");
let dag, svg; // those that are shown

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

// A button that chooses a part of the DAG by its link; the empty link is the overview.
function button(className, link, ...children) {
  const element = make("button", className, ...children);
  element.dataset.link = link;
  return element;
}

// Of a set of elements, only one is a stop for the Tab key.
function makeTabStop(element, all) {
  for (const each of all) each.setAttribute("tabindex", each === element ? "0" : "-1");
}
