// The panel beside the picture, and what it shows for each part of a DAG.

function prose(text) {
  const parts = text.split(/`([^`]+)`/);
  return make("span", "", ...parts.map((part, index) => (index % 2 ? make("code", "", part) : part)));
}

function badge(status) {
  return make("span", `badge ${status}`, status === "plain" ? "XCom" : status);
}

function excerpt({ caption, path, lines: [first, marked, last] }) {
  const texts = [];
  for (let number = first; number <= last; number++) texts.push(sources[path][number]);
  const indent = Math.min(...texts.filter((text) => text.trim()).map((text) => text.search(/\S/)));
  const rows = texts.map((text, index) => {
    const row = make("span", first + index >= marked ? "marked" : "", text.slice(indent));
    row.dataset.line = first + index;
    return row;
  });
  const head = make("figcaption", "", prose(caption), make("small", "", `${path}:${marked}`));
  return make("figure", "", head, make("pre", "", ...rows));
}

function ends(status, ...sides) {
  const column = (side) => (Array.isArray(side) ? side.map(excerpt) : [make("p", "absent", prose(side))]);
  return make("div", `ends ${status}`, ...sides.map((side) => make("div", "", ...column(side))));
}

function title(...children) {
  return make("div", "title", ...children);
}

function fill(...children) {
  panel.replaceChildren(...children.filter(Boolean));
  panel.scrollTop = 0;
}

function showDetails(...children) {
  children[0].append(button("back", "", "All XComs"));
  fill(...children);
}

function describe(xcom) {
  return xcom.size ? `${xcom.description}; measured ${xcom.size}` : xcom.description;
}

function findingDetails({ code, status, message, place, suggestion }) {
  const summary = make("summary", "", make("strong", "", `${code} `), prose(message), " ", make("small", "", place));
  return make("details", `finding ${status}`, summary, make("pre", "", suggestion));
}

function xcomDetails(xcom) {
  const key = make("span", "muted", "key ", make("code", "", xcom.key));
  return [
    title(badge(xcom.status), make("h3", "", xcom.name), key, prose(describe(xcom))),
    ends(xcom.status, xcom.pushed, xcom.pulled),
    xcom.uncertainty && xcom.uncertainty !== xcom.description && make("p", "finding unknown", "Not certain: ", prose(xcom.uncertainty)),
    ...xcom.findings.map(findingDetails),
  ];
}

function xcomRow(xcom) {
  const cells = [make("strong", "", xcom.name), make("code", "", xcom.key), prose(describe(xcom))];
  return button("", xcom.link, badge(xcom.status), ...cells);
}

function noteRow(note) {
  const text = make("span", "wide", prose(note.text));
  return button("", note.link, badge(note.status), text, make("small", "", note.place));
}

function rows(buttons, className = "") {
  return buttons.length > 0 && make("div", `rows ${className}`, ...buttons);
}

function worstFirst(xcoms) {
  return [...xcoms].sort((first, second) => first.rank - second.rank || second.bytes - first.bytes);
}

const FEW_TASKS = 8; // in a larger DAG, the parts that were not chosen fade

function mark(chosen, near) {
  for (const part of svg.querySelectorAll(".chosen, .near")) part.classList.remove("chosen", "near");
  for (const id of chosen) svg.getElementById(id).classList.add("chosen");
  for (const id of near) svg.getElementById(id).classList.add("near");
  svg.classList.toggle("focused", chosen.length + near.length > 0 && Object.keys(dag.tasks).length > FEW_TASKS);
}

function showOverview(notice) {
  mark([], []);
  const xcoms = worstFirst(dag.xcoms);
  const hint = xcoms.length ? "Click an arrow or a row to see the code at both ends." : "None was seen.";
  fill(
    title(make("h3", "", "XComs"), make("span", "muted", hint)),
    notice && make("p", "finding warning", notice),
    dag.cycle && make("p", "finding broken", dag.cycle),
    !dag.complete && make("p", "finding unknown", "Tasks or dependencies may be missing: see the rows marked unknown."),
    rows([
      ...xcoms.filter((xcom) => xcom.status !== "plain").map(xcomRow),
      ...dag.notes.map(noteRow),
      ...xcoms.filter((xcom) => xcom.status === "plain").map(xcomRow),
    ]),
  );
}

function showNote(note) {
  mark([], []);
  showDetails(title(badge(note.status), prose(note.text)), ends(note.status, [note.code]));
}

// Each of these gives the boxes to bring into view, the most telling first.

function showXcom(xcom) {
  const number = dag.xcoms.indexOf(xcom);
  const [id, arrow] = Object.entries(dag.arrows).find(([, each]) => each.xcoms.includes(number)) ?? [];
  const near = arrow ? arrow.ends : Object.keys(dag.tasks).filter((box) => dag.tasks[box].xcoms.includes(number));
  mark(arrow ? [id] : [], near);
  showDetails(...xcomDetails(xcom));
  return near.toReversed();
}

function showArrow(id) {
  const arrow = dag.arrows[id];
  mark([id], arrow.ends);
  if (arrow.xcoms.length) {
    showDetails(...arrow.xcoms.flatMap((number) => xcomDetails(dag.xcoms[number])));
  } else {
    const head = title(make("h3", "", arrow.name), make("span", "muted", "A dependency; no XCom was seen on it."));
    showDetails(head, ends("plain", ...arrow.ends.map((box) => [dag.tasks[box].code])));
  }
  return arrow.ends.toReversed();
}

function showBox(id) {
  const touching = Object.entries(dag.arrows).filter(([, arrow]) => arrow.ends.includes(id));
  mark([id], touching.flatMap(([arrowId, arrow]) => [arrowId, ...arrow.ends]));
  const task = dag.tasks[id];
  const numbers = task ? task.xcoms : touching.flatMap(([, arrow]) => arrow.xcoms);
  const xcoms = worstFirst(numbers.map((number) => dag.xcoms[number]));
  if (!task) {
    showDetails(...xcoms.flatMap(xcomDetails));
    return [id];
  }
  const findings = [...task.findings, ...xcoms.flatMap((xcom) => xcom.findings)];
  showDetails(
    title(make("h3", "", task.name), ...task.facts.map((fact) => make("span", "muted", prose(fact)))),
    task.inCycle && make("p", "finding broken", dag.cycle),
    ...[...new Map(findings.map((each) => [each.code + each.place + each.message, each])).values()].map(findingDetails),
    ends("plain", [task.code]),
    rows(xcoms.map(xcomRow)),
  );
  return [id];
}

function showWorstPath(trips) {
  const boxes = trips.steps.map((step) => step.box);
  const next = new Map(boxes.map((box, index) => [box, boxes[index + 1]]));
  const along = Object.keys(dag.arrows).filter((id) => next.get(dag.arrows[id].ends[0]) === dag.arrows[id].ends[1]);
  mark([...boxes, ...along], []);
  const step = ({ box, cost }, index) => {
    const { link, name } = dag.tasks[box];
    return button("", link, make("small", "", `${index + 1}`), make("strong", "", name), make("small", "", cost));
  };
  const list = (texts) => texts.length > 0 && make("ul", "muted reasons", ...texts.map((text) => make("li", "", prose(text))));
  showDetails(
    title(make("h3", "", trips.title)),
    make("p", "", make("strong", "", trips.total), " in all, ", make("strong", "", trips.worst), " on the worst path"),
    list(dag.unknowns),
    rows(trips.steps.map(step), "steps"),
    trips.unseen.length > 0 && make("p", "", "“At least”, because this could not be counted:"),
    list(trips.unseen),
  );
  return boxes;
}
