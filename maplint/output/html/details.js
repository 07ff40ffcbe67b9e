// All that is known of the chosen site. Each row and each place in it leads to the source.

const MOST_ROWS = 50; // of one table, until the rest is asked for

const section = (title, ...content) => [html("h3", {}, title), content];
const figures = (value) => Number(value.toFixed(6));
const lineAndColumn = (place) => `${place.line}:${place.column}`;

/** A table without its empty columns. `columns` maps a title to a row's cell; choosing a row calls `onChoice`. */
function grid(kind, rows, columns, onChoice) {
  const used = Object.entries(columns).filter(([, cell]) => rows.some((row) => cell(row) || cell(row) === 0));
  const body = html("tbody", {});
  const choose = (element, row) => {
    for (const other of body.children) other.tabIndex = other === element ? 0 : -1;
    for (const other of body.children) other.classList.toggle("chosen", other === element);
    onChoice(row);
  };
  const line = (row, index) => {
    const element = html("tr", {}, used.map(([, cell]) => html("td", {}, cell(row))));
    const onkeydown = (event) => {
      const next = { ArrowDown: element.nextSibling, ArrowUp: element.previousSibling }[event.key];
      if (next) event.preventDefault();
      next?.focus();
    };
    const onfocus = () => choose(element, row);
    return onChoice ? fill(element, { tabindex: index ? -1 : 0, onfocus, onkeydown }, []) : element;
  };
  put(body, rows.slice(0, MOST_ROWS).map(line));
  const showAll = ({ target }) => {
    put(body, rows.map(line)).children[MOST_ROWS].focus();
    target.remove();
  };
  const head = html("thead", {}, html("tr", {}, used.map(([title]) => html("th", { scope: "col" }, title))));
  return [
    html("div", { class: "wide" }, html("table", { class: kind }, head, body)),
    rows.length > MOST_ROWS && linkButton(`Show all ${rows.length}`, showAll),
  ];
}

class Details {
  #source;
  #wanted;
  #site;

  constructor(source) {
    this.#source = source;
  }

  async show(chosen) {
    this.#wanted = chosen;
    const site = chosen && (await withDetails(chosen));
    if (this.#wanted !== chosen) return;
    this.#site = site;
    const parts = site && [
      this.#heading(),
      site.findings.length > 0 && section("Findings", site.findings.map((finding) => this.finding(finding))),
      site.accesses.length > 0 && this.#accesses(),
      site.loop ? this.#loop(site.loop) : this.#kernel(site.kernel),
    ];
    put(byId("details"), parts).scrollTop = 0;
    this.#source.show(site, site?.place);
  }

  link(place, text = `${place.path}:${place.line}`) {
    return linkButton(text, () => this.#goTo(place));
  }

  finding(finding) {
    const { rule, severity, message, help, related, fix } = finding;
    const at = (place) => this.link(place, place.path === this.#site?.place.path ? lineAndColumn(place) : undefined);
    const flags = fix && (fix.safe ? "--fix" : "--fix --unsafe-fixes");
    const assumed = fix && !fix.safe ? `. It assumes: ${fix.assumes.join("; ")}` : "";
    return html(
      "article",
      { class: `finding ${severity}` },
      html("p", {}, badge(severity), " ", html("strong", {}, rule), " ", at(finding)),
      html("p", {}, sentence(message)),
      related.map((each) => html("p", { class: "dim" }, at(each), " ", sentence(each.message))),
      help && html("p", {}, html("strong", {}, "Help: "), sentence(help)),
      fix && html("p", {}, html("strong", {}, "Fix: "), sentence(`${fix.title}, with \`maplint ${flags}\`${assumed}`)),
    );
  }

  #goTo(place, dependence) {
    this.#source.show(this.#site, placed(place, this.#site?.home), dependence);
  }

  #heading() {
    const { name, function: owner, loop, kernel, place } = this.#site;
    const trips = loop?.trip_count ? `\`${loop.trip_count}\` iterations` : "unknown trip count";
    const about = loop ? `loop in \`${owner}\`, depth ${loop.depth}, ${trips}` : `kernel, on ${kernel.device}`;
    return [
      html("h2", {}, code(name), verdictBadge(this.#site)),
      html("p", { class: "dim" }, this.link(place), " · ", sentence(about)),
    ];
  }

  #accesses() {
    const site = this.#site;
    const frame = html("div", { id: "picture" });
    const draw = (access) => put(frame, html("h4", {}, code(access.text), " in memory"), picture(access, site));
    const severities = new Map(site.accesses.map((access) => [access, worst(findingsOn(access, site))]));
    const columns = {
      Id: (access) => access.id,
      Severity: (access) => (severities.get(access) ? badge(severities.get(access)) : dim("–")),
      Access: (access) => [code(access.text), dim(` ${access.mode}`)],
      Stride: ({ stride, stride_bytes: bytes, usual_stride: usual }) =>
        stride ?? (bytes ? `${bytes} bytes` : usual ? `mostly ${usual}` : dim("–")),
      Pattern: (access) => [html("i", { class: `swatch stride ${strideKind(access)}` }), access.pattern],
      Cost: (access) => access.cost,
      Place: lineAndColumn,
      Function: (access) => access.via.join(" › ") || site.function,
      Variable: (access) => access.name,
      File: (access) => html("span", { title: access.path }, access.path.split("/").at(-1)),
      Space: (access) => access.space,
      Alignment: (access) => access.alignment !== "unknown" && access.alignment,
      Masked: (access) => (access.masked || access.divergent_control) && "yes",
    };
    const rank = (access) => [...SEVERITIES, undefined].indexOf(severities.get(access));
    draw(site.accesses.toSorted((a, b) => rank(a) - rank(b))[0]);
    const choose = (access) => {
      draw(access);
      this.#goTo(access);
    };
    return section("Accesses", grid("accesses", site.accesses, columns, choose), frame);
  }

  #loop(loop) {
    const end = (place) => [code(place.text), dim(` ${lineAndColumn(place)}`)];
    const columns = {
      Kind: (each) => badge(each.certainty, `${each.kind} ${each.certainty}`),
      Variable: (each) => each.name ?? "through a call",
      Distance: (each) => each.distance,
      Source: (each) => end(each.source),
      Sink: (each) => end(each.sink),
      Witness: (each) => each.witness && html("span", { class: "prose" }, sentence(each.witness)),
    };
    const remarks = [
      ...loop.reductions.map((each) => `Reduces \`${each.variable}\` by \`${each.operator}\`.`),
      ...(loop.max_safe_length > 1 ? [`At most ${loop.max_safe_length} iterations may run as one.`] : []),
      ...loop.assumes.map((each) => `The verdict assumes: ${each}.`),
    ];
    const dependences = loop.dependences.length
      ? grid("dependences", bySureness(loop.dependences), columns, (each) => this.#goTo(each.sink, each))
      : note("None.");
    return [
      section("Dependences", dependences, remarks.map((text) => html("p", {}, sentence(text)))),
      loop.cost && this.#cost(loop),
    ];
  }

  #cost({ cost, cpu, steps }) {
    const sum = { what: "sum", scalar: cost.scalar_cost, vector: cost.vector_cost };
    const columns = {
      "Cycles an iteration": (item) => item.what,
      Count: (item) => item.count,
      Scalar: (item) => figures(item.scalar),
      Vector: (item) => figures(item.vector),
    };
    const terms = steps.map(([label, text]) => [html("dt", {}, label), html("dd", {}, text)]);
    const content = html("div", { class: "sum" }, grid("cost", [...cost.items, sum], columns), html("dl", {}, terms));
    return section(`Estimated cost on ${cpu}`, content);
  }

  #kernel(kernel) {
    const list = (title, rows, column, name) => {
      const columns = {
        Place: (row) => (row.path ? `${row.path}:` : "") + lineAndColumn(row),
        [column]: (row) => code(row[name]),
        Uniformity: (row) => html("span", { class: row.divergent ? "prose" : "prose dim" }, sentence(row.uniformity)),
      };
      return rows.length > 0 && section(title, grid("uniformity", rows, columns, (row) => this.#goTo(row)));
    };
    return [list("Branches", kernel.branches, "Branch", "keyword"), list("Values", kernel.values, "Variable", "name")];
  }
}
