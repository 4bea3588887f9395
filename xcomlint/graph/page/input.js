// The mouse and the keyboard.

let dragged = 0; // pixels moved since the button went down
let lastPointer;
let matchNumber = 0;

canvas.addEventListener("pointerdown", (event) => {
  dragged = 0;
  lastPointer = event;
});
addEventListener("pointerup", () => (lastPointer = undefined));
addEventListener("pointermove", (event) => {
  if (lastPointer?.pointerId !== event.pointerId) return;
  const dx = event.clientX - lastPointer.clientX, dy = event.clientY - lastPointer.clientY;
  lastPointer = event;
  dragged += Math.hypot(dx, dy);
  aim(camera.x - dx / camera.scale, camera.y - dy / camera.scale, camera.scale);
});

function choose(target) {
  go(target.closest("[data-link]")?.dataset.link ?? "", { still: true });
}

// The arrow keys, Home and End move the focus among `all`.
function moveFocus(event, all) {
  const at = all.indexOf(event.target);
  const places = { ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1, Home: 0, End: all.length - 1 };
  const next = !event.altKey && all[places[event.key]];
  if (!next) return;
  event.preventDefault();
  makeTabStop(next, all);
  next.focus();
}

canvas.addEventListener("click", (event) => dragged < 5 && choose(event.target));
canvas.addEventListener("keydown", (event) => {
  if (!["Enter", " "].includes(event.key)) return moveFocus(event, [...svg.querySelectorAll(".node, .edge")]);
  event.preventDefault();
  choose(event.target);
});
for (const area of [panel, $("#trips")]) {
  area.addEventListener("click", ({ target }) => {
    const chosen = target.closest("button[data-link]");
    chosen?.focus({ preventScroll: true }); // Safari does not focus a button that is clicked
    if (chosen) go(chosen.dataset.link);
  });
}
canvas.addEventListener("focusin", ({ target }) => target.id && target.matches(":focus-visible") && reveal([target.id]));
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const view = canvas.getBoundingClientRect();
  const factor = Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002));
  zoom(factor, event.clientX - view.left - view.width / 2, event.clientY - view.top - view.height / 2);
}, { passive: false });

for (const type of ["pointerdown", "pointermove"]) {
  $("#map").addEventListener(type, ({ buttons, offsetX, offsetY, currentTarget: map }) => {
    if (!buttons || lastPointer) return;
    aim((whole.width * offsetX) / map.clientWidth, (whole.height * offsetY) / map.clientHeight, camera.scale);
  });
}

function findTask(step) {
  const wanted = $("#find").value.trim().toLowerCase();
  const matches = Object.keys(dag.tasks).filter((id) => wanted && dag.tasks[id].name.toLowerCase().includes(wanted));
  matchNumber = step ? (matchNumber + 1) % matches.length : 0;
  $("#found").value = matches.length ? `${matchNumber + 1} of ${matches.length}` : wanted && "no match";
  go(matches.length ? dag.tasks[matches[matchNumber]].link : "", { replace: shownHash.includes("?task="), quietly: true, returning: false });
}

function listedLinks() {
  return links.filter((link) => !link.parentElement.hidden);
}

function filterDags() {
  const words = $("#filter").value.toLowerCase().split(/\s+/), status = $("#status").value;
  dags.forEach(({ name, path, statuses }, index) => {
    const fits = words.every((word) => `${name} ${path}`.toLowerCase().includes(word) || statuses.includes(word));
    links[index].parentElement.hidden = !fits || (status && !statuses.includes(status));
  });
  const listed = listedLinks();
  makeTabStop(listed.find((link) => link.ariaCurrent) ?? listed[0], links);
  $("#no-match").hidden = listed.length > 0;
}

$("#find").addEventListener("input", () => findTask(false));
$("#find").addEventListener("keydown", (event) => event.key === "Enter" && findTask(true));
$("#filters").addEventListener("input", filterDags);
$("#dags").addEventListener("keydown", (event) => moveFocus(event, listedLinks()));
$("#zoom-in").addEventListener("click", () => zoom(1.5));
$("#zoom-out").addEventListener("click", () => zoom(1 / 1.5));
$("#fit").addEventListener("click", () => frame(whole));
addEventListener("keydown", (event) => event.key === "Escape" && dag && go(""));
addEventListener("hashchange", () => show({ returning: true }));
history.scrollRestoration = "manual";
show();
new ResizeObserver(() => dag && (camera.moved ? zoom(1) : openingView())).observe(canvas);
