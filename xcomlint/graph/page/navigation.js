// What is shown follows the URL, `#FILE/DAG?PART`, so that a link, a reload and Back all keep it.

let parts; // for each link of the DAG, the function that shows it
let shownHash;
const left = new Map(); // for each hash, where the reader was on leaving it

function prepare(drawing) {
  drawing.querySelector(".graph > polygon")?.remove();
  const shapes = drawing.querySelectorAll(".node, .edge");
  makeTabStop(shapes[0], shapes);
  for (const part of shapes) {
    part.setAttribute("role", "button");
    part.dataset.link = (dag.arrows[part.id] ?? dag.tasks[part.id] ?? dag.standIns[part.id]).link;
    if (!(part.id in dag.arrows)) continue;
    part.classList.add(dag.arrows[part.id].status ?? "dependency");
    // A wide, unseen copy of the line is easier to hit.
    const halo = part.querySelector("path")?.cloneNode();
    halo?.removeAttribute("stroke-dasharray");
    halo?.classList.add("halo");
    if (halo) part.prepend(halo);
  }
  return drawing;
}

function tripsCard(trips) {
  const [total, worst] = [trips.total, trips.worst].map((text) => make("strong", "", text));
  const figures = make("span", "", total, " in all, ", worst, " on the worst path");
  const card = button("", trips.link, make("small", "", trips.title), figures);
  if (trips.unseen.length) card.title = `At least, because of ${trips.unseen[0]}`;
  return card;
}

function openDag(index) {
  dag = dags[index];
  links.forEach((link, each) => (link.ariaCurrent = each === index ? "page" : null));
  makeTabStop(links[Math.max(index, 0)], links);
  $("main").classList.toggle("missing", !dag);
  if (!dag) return;
  links[index].scrollIntoView({ block: "nearest" });
  $("#name").textContent = dag.name;
  $("#path").textContent = dag.path;
  $("#trips").replaceChildren(...dag.roundTrips.map(tripsCard));
  $("#find").value = $("#found").value = "";
  canvas.innerHTML = drawings[dag.drawing]; // our own SVG, in which all text is escaped
  svg = prepare(canvas.firstElementChild);
  const { x, y, width, height } = svg.viewBox.baseVal;
  whole = { x, y, width, height };
  $("main").classList.toggle("tall", height > 700 && height > 0.7 * width);
  drawMap();
  openingView();
  parts = new Map([
    ...dag.xcoms.map((xcom) => [xcom.link, () => showXcom(xcom)]),
    ...dag.notes.map((note) => [note.link, () => showNote(note)]),
    ...dag.roundTrips.map((trips) => [trips.link, () => showWorstPath(trips)]),
    ...Object.entries(dag.arrows).map(([id, { link }]) => [link, () => showArrow(id)]),
    ...Object.entries({ ...dag.tasks, ...dag.standIns }).map(([id, { link }]) => [link, () => showBox(id)]),
  ]);
}

function readable(link) {
  return new URLSearchParams(`text=${link}`).get("text");
}

function showMissingDag(anchor) {
  $("main").classList.remove("tall");
  $("#name").textContent = "This DAG is not in the page";
  $("#path").textContent = readable(anchor);
  fill(make("p", "finding warning", "It may have been renamed or moved, or the page was made for other DAGs. Choose one from the list."));
}

function rememberPlace() {
  const focused = document.activeElement;
  const area = focused.closest("#panel, #canvas, #trips")?.id;
  left.set(shownHash, { area, link: focused.dataset.link, panelTop: panel.scrollTop, windowTop: scrollY });
}

function restorePlace({ area, link, panelTop, windowTop }) {
  const candidates = area ? [...document.querySelectorAll(`#${area} [data-link]`)] : [];
  candidates.find((each) => each.dataset.link === link)?.focus({ preventScroll: true });
  panel.scrollTop = panelTop;
  scrollTo(0, windowTop);
}

// `returning` is set on the way back, `quietly` while typing, and `still` for a click in the picture.
function show({ returning = false, quietly = false, still = false } = {}) {
  if (shownHash !== undefined) rememberPlace();
  const [given, link = ""] = location.hash.slice(1).split("?");
  const index = given ? dags.findIndex((each) => each.anchor === given) : 0;
  const sameDag = dag && dag === dags[index], wasInPanel = panel.contains(document.activeElement);
  if (!sameDag) openDag(index);
  if (!dag) return (shownHash = undefined), showMissingDag(given);
  shownHash = `${dag.anchor}?${link}`;
  const absent = link && `This DAG has no ${readable(link).replace("=", " ")}.`;
  const boxes = parts.has(link) ? parts.get(link)() : showOverview(absent);
  if (boxes?.length && !still) reveal(boxes);
  if (wasInPanel) panel.focus({ preventScroll: true });
  if (returning && sameDag && left.has(shownHash)) restorePlace(left.get(shownHash));
  // In a narrow window the panel lies below the picture.
  else if (link && !quietly && panel.getBoundingClientRect().top > innerHeight * 0.75) panel.scrollIntoView();
}

function go(link, options = {}) {
  const hash = `#${dag.anchor}${link && "?"}${link}`;
  if (`${dag.anchor}?${link}` !== shownHash) history[options.replace ? "replaceState" : "pushState"](null, "", hash);
  show({ returning: !link, ...options });
}
