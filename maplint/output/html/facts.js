// The tables of a site's facts. `view` has `link`, `placeLabel` and `go`, which lead to the source.

const MOST_ROWS = 50; // of one table, until the rest is asked for

const figures = (value) => Number(value.toFixed(6));

/**
 * A table without its empty columns. `columns` maps a title to a row's cell. A click, Enter or an arrow key chooses a
 * row; the focus alone does not. What `below` gives for a row stands under it while it is chosen, and at first under
 * the row that is `opened`.
 */
function grid(kind, rows, columns, { choose, below, opened } = {}) {
  const used = Object.entries(columns).filter(([, cell]) => rows.some((row) => cell(row) || cell(row) === 0));
  const [body, beneath] = [html("tbody", {}), html("tr", { class: "beneath" })];
  const lines = [];
  const open = (index) => {
    lines.forEach((each, other) => (each.tabIndex = other === index ? 0 : -1));
    if (below) lines[index].after(put(beneath, html("td", { colspan: used.length }, below(rows[index]))));
  };
  const pick = (index) => {
    open(index);
    choose(rows[index], lines[index]);
    lines[index].focus({ preventScroll: true });
    for (const each of [below && beneath, lines[index]]) each?.scrollIntoView({ block: "nearest" });
  };
  const line = (index) => {
    const onkeydown = (event) => {
      const next = { ArrowDown: index + 1, ArrowUp: index - 1, Enter: index, " ": index }[event.key];
      if (!lines[next]) return;
      event.preventDefault();
      pick(next);
    };
    const attributes = choose ? { tabindex: index ? -1 : 0, onclick: () => pick(index), onkeydown } : {};
    return html(
      "tr",
      attributes,
      used.map(([, cell]) => html("td", {}, cell(rows[index]))),
    );
  };
  const extend = (count) =>
    range(count)
      .slice(lines.length)
      .forEach((index) => body.append((lines[index] = line(index))));
  const first = rows.indexOf(opened);
  extend(Math.min(rows.length, Math.max(MOST_ROWS, first + 1)));
  if (first >= 0) open(first);
  const showAll = ({ target }) => {
    const next = lines.length;
    extend(rows.length);
    lines[next].focus();
    target.remove();
  };
  const head = html(
    "thead",
    {},
    html(
      "tr",
      {},
      used.map(([title]) => html("th", { scope: "col" }, title)),
    ),
  );
  return [
    html("table", { class: kind }, head, body),
    rows.length > lines.length && linkButton(`Show all ${rows.length}`, showAll),
  ];
}

const aside = (text) => text && html("div", { class: "dim" }, sentence(text));
const toPlace = (view) => (row, element) => view.go({ ends: [[row]] }, element);

function accessTable(site, view) {
  const severities = new Map(site.accesses.map((access) => [access, worst(findingsOn(access, site))]));
  const stride = ({ stride: elements, stride_bytes: bytes, usual_stride: usual, pattern }) =>
    !["unit", "uniform"].includes(pattern) || elements < 0
      ? (elements ?? (bytes ? `${bytes} bytes` : usual && `mostly ${usual}`))
      : "";
  const traits = ({ space, alignment, masked, divergent_control: divergent }) =>
    [space, alignment !== "unknown" && alignment, masked && "masked", divergent && "divergent"]
      .filter(Boolean)
      .join(", ");
  const columns = {
    Access: (access) => [
      code(access.text),
      dim(` ${access.mode} `),
      severities.get(access) && badge(severities.get(access)),
    ],
    Stride: (access) => [
      html("i", { class: `swatch stride ${strideKind(access)}` }),
      access.pattern,
      " ",
      code(stride(access)),
    ],
    Memory: (access) => (access.cost || traits(access)) && [access.cost, aside(traits(access))],
    Place: (access) => [view.placeLabel(access), aside(access.via.length > 0 && `in \`${access.via.join(" › ")}\``)],
  };
  const below = (access) => (site.kernel ? warpPicture(access) : loopPicture(access, site.loop.line_bytes));
  // A finding that has a picture shows it itself.
  const flagged = site.findings.some((each) => each.request)
    ? []
    : site.accesses.filter((access) => severities.get(access));
  const opened = flagged.find((access) => !["unit", "uniform"].includes(access.pattern));
  const hint = note(`Choose one to see it in memory.`);
  const isDrawn = site.kernel || !site.onDevice; // a kernel's loop has no cache lines
  return section(
    "Accesses",
    isDrawn && hint,
    grid("accesses", site.accesses, columns, { choose: toPlace(view), ...(isDrawn && { below, opened }) }),
  );
}

const dependenceChoice = (dependence) => ({
  ends: [
    [dependence.source, `source of the ${dependence.kind}`],
    [dependence.sink, `sink of the ${dependence.kind}`],
  ],
  dependence,
});

function dependenceTable({ loop, dependences }, view) {
  const end = (place) => html("div", {}, code(place.text), " ", view.placeLabel(place));
  const on = ({ name, distance }) =>
    (name ? `on \`${name}\`` : "through a call") + (distance ? `, distance ${distance}` : "");
  const columns = {
    Kind: (each) => [badge(each.certainty, `${each.kind} ${each.certainty}`), aside(on(each))],
    "Source, then sink": (each) => [end(each.source), end(each.sink), aside(each.witness)],
  };
  const remarks = [
    ...loop.reductions.map((each) => `Reduces \`${each.variable}\` by \`${each.operator}\`.`),
    ...(loop.max_safe_length > 1 ? [`At most ${loop.max_safe_length} iterations may run as one.`] : []),
    ...loop.assumes.map((each) => `The verdict assumes: ${each}.`),
  ];
  const choose = (each, element) => view.go(dependenceChoice(each), element);
  const table = dependences.length ? grid("dependences", dependences, columns, { choose }) : note("None.");
  return section(
    "Dependences",
    table,
    remarks.map((text) => html("p", {}, sentence(text))),
  );
}

function costTable({ cost, cpu, steps, assumed_flags: flags }) {
  const total = { what: "sum", scalar: cost.scalar_cost, vector: cost.vector_cost };
  const columns = {
    "Cycles an iteration": (item) => item.what,
    Count: (item) => item.count,
    Scalar: (item) => figures(item.scalar),
    Vector: (item) => figures(item.vector),
  };
  const terms = steps.map(([label, text]) => [html("dt", {}, label), html("dd", {}, text)]);
  const content = [
    grid("cost", [...cost.items, total], columns),
    html("dl", {}, terms),
    flags && note(`Assumed: ${flags}.`),
  ];
  return section(`Estimated cost on ${cpu}`, content);
}

function uniformityTables({ kernel, home }, view) {
  const list = (title, rows, column, name) => {
    const columns = {
      [column]: (row) => code(row[name]),
      Uniformity: (row) => html("span", { class: !row.divergent && "dim" }, sentence(row.uniformity)),
      Place: view.placeLabel,
    };
    const table = grid(
      "uniformity",
      rows.map((row) => placed(row, home)),
      columns,
      { choose: toPlace(view) },
    );
    return rows.length > 0 && section(title, table);
  };
  return [list("Branches", kernel.branches, "Branch", "keyword"), list("Values", kernel.values, "Variable", "name")];
}

function heldBackList({ loop, kernel, home }, view) {
  const rows = (loop ?? kernel).held_back.map((row) => placed(row, home));
  const item = (row) =>
    html("p", {}, html("strong", {}, row.rule), " ", view.link(row), " ", sentence(row.message), aside(row.reason));
  return rows.length > 0 && section("Held back", rows.map(item));
}
