// The camera: the point of the drawing at the centre of the canvas, and pixels per unit.

const NATURAL_SCALE = 1.3, READABLE_SCALE = 0.9, SMALLEST_OPENING_SCALE = 0.7, LARGEST_SCALE = 4;
const MARGIN = 16, MAP_SIZE = 260; // pixels
const camera = { x: 0, y: 0, scale: 1, moved: false };
let whole;

function aim(x, y, scale) {
  const width = canvas.clientWidth / scale, height = canvas.clientHeight / scale;
  Object.assign(camera, { x, y, scale, moved: true });
  svg.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  svg.classList.toggle("far", scale < 0.6);
  const seen = { x: x - width / 2, y: y - height / 2, width, height };
  for (const [name, value] of Object.entries(seen)) $("#map .window").setAttribute(name, value);
  $("#map").hidden = width >= whole.width && height >= whole.height;
}

function scaleToFit(box) {
  const across = (canvas.clientWidth - MARGIN) / box.width;
  return Math.min(across, (canvas.clientHeight - MARGIN) / box.height, NATURAL_SCALE);
}

function frame(box, scale = scaleToFit(box)) {
  const x = within(box.x + box.width / 2, whole.width, (canvas.clientWidth - MARGIN) / scale);
  aim(x, within(box.y + box.height / 2, whole.height, (canvas.clientHeight - MARGIN) / scale), scale);
}

// All of a DAG if it is readable so. Otherwise its worst edge, or its start.
function openingView() {
  frame(whole);
  if (camera.scale < SMALLEST_OPENING_SCALE && Object.keys(dag.tasks).length) {
    const worst = dag.xcoms.indexOf(worstFirst(dag.xcoms).find((xcom) => xcom.status !== "plain"));
    const arrow = Object.values(dag.arrows).find((each) => each.xcoms.includes(worst));
    const box = boundsOf([arrow ? arrow.ends[1] : Object.keys(dag.tasks)[0]]);
    const scale = Math.max(Math.min((canvas.clientWidth - MARGIN) / whole.width, 1), READABLE_SCALE);
    frame(box, scale);
  }
  camera.moved = false;
}

// The centre nearest to `wanted` at which no room is wasted beyond the drawing.
function within(wanted, extent, seen) {
  return seen >= extent ? extent / 2 : Math.min(Math.max(wanted, seen / 2), extent - seen / 2);
}

function drawMap() {
  const copy = svg.cloneNode(true);
  for (const part of copy.querySelectorAll("text, title, .halo")) part.remove();
  for (const part of copy.querySelectorAll("[id]")) ["id", "role", "tabindex", "data-link"].forEach((name) => part.removeAttribute(name));
  const scale = Math.min(MAP_SIZE / whole.width, MAP_SIZE / whole.height);
  copy.setAttribute("width", Math.max(whole.width * scale, 30));
  copy.setAttribute("height", Math.max(whole.height * scale, 30));
  copy.setAttribute("preserveAspectRatio", "none");
  copy.classList.add("far");
  copy.appendChild(document.createElementNS(svg.namespaceURI, "rect")).classList.add("window");
  $("#map").replaceChildren(copy);
}

function zoom(factor, offsetX = 0, offsetY = 0) {
  const scale = Math.min(Math.max(camera.scale * factor, scaleToFit(whole) / 2), LARGEST_SCALE);
  const shift = 1 / camera.scale - 1 / scale;
  aim(camera.x + offsetX * shift, camera.y + offsetY * shift, scale);
}

function boundsOf(ids) {
  const view = canvas.getBoundingClientRect(), map = $("#map").getBoundingClientRect();
  const rects = ids.map((id) => svg.getElementById(id).getBoundingClientRect());
  const [left, top] = ["left", "top"].map((side) => Math.min(...rects.map((rect) => rect[side])));
  const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...rects.map((rect) => rect[side])));
  return {
    x: camera.x + (left - view.left - view.width / 2) / camera.scale,
    y: camera.y + (top - view.top - view.height / 2) / camera.scale,
    width: (right - left) / camera.scale,
    height: (bottom - top) / camera.scale,
    covered: !$("#map").hidden && right > map.left && bottom > map.top,
    visible: left >= view.left && right <= view.right && top >= view.top && bottom <= view.bottom,
  };
}

// Moves only if the parts are out of sight or too small to read. If they are too far apart to be
// read together, it shows the first.
function reveal(ids) {
  let box = boundsOf(ids);
  if (box.visible && !box.covered && camera.scale >= SMALLEST_OPENING_SCALE) return;
  if (scaleToFit(box) < SMALLEST_OPENING_SCALE) [ids, box] = [[ids[0]], boundsOf([ids[0]])];
  frame(box, Math.min(scaleToFit(box), Math.max(camera.scale, READABLE_SCALE)));
  if (boundsOf(ids).covered) aim(box.x + box.width / 2, box.y + box.height / 2, camera.scale);
}
