// The table of all sites. It sorts and filters, and holds elements only for the rows in view.

const ROW_HEIGHT = 30;
const VERDICTS = {
  yes: "vectorizable",
  "with-checks": "with checks",
  "with-reassociation": "with reassociation",
  unknown: "unknown",
  no: "not vectorizable",
};
const CERTAINTIES = ["proven", "possible", "if-aliased"];

function verdictBadge({ isKernel, diverges, verdict, limit }) {
  if (isKernel) return badge("plain", diverges ? "may diverge" : "uniform control");
  if (verdict === "yes" && limit) return badge("yes", `up to ${limit} at once`);
  return verdict ? badge(verdict, VERDICTS[verdict]) : badge("plain", "outer loop");
}

function dependenceSummary({ carries, provenKinds }) {
  if (!carries) return "";
  const parts = CERTAINTIES.filter((certainty) => carries[certainty]).map((certainty) =>
    badge(certainty, `${certainty === "proven" ? provenKinds.join(" ") : carries[certainty]} ${certainty}`),
  );
  return parts.length ? parts.slice(0, 2) : dim("none");
}

function strideBar({ strides, accessCount }) {
  const present = STRIDES.filter((kind) => strides[kind]);
  const label = present.map((kind) => `${Math.round((100 * strides[kind]) / accessCount)}% ${kind}`).join(", ");
  const parts = present.map((kind) => html("i", { class: `stride ${kind}`, style: { flexGrow: strides[kind] } }));
  return label && html("span", { class: "bar", role: "img", "aria-label": label, title: label }, parts);
}

const findingCounts = ({ findings }) =>
  severityCounts(findings).map((count, rank) => count > 0 && badge(SEVERITIES[rank], plural(count, SEVERITIES[rank])));

/** Orders by the first count, then by the second, and so on. */
const weigh = (counts) => counts.reduce((sum, count) => sum * 1e4 + Math.min(count, 9999), 0);
const severityCounts = (findings) => SEVERITIES.map((one) => findings.filter((each) => each.severity === one).length);

// A site whose key is undefined goes last, whichever way the column is sorted.
const COLUMNS = [
  {
    title: "Place",
    key: (site) => site.index,
    cell: ({ place: { path, line } }) => html("span", { class: "path", title: path }, html("bdi", {}, path, ":", line)),
  },
  {
    title: "Site",
    key: (site) => site.name,
    cell: (site) => [
      site.depth > 1 && dim("›".repeat(Math.min(6, site.depth - 1))),
      html("code", { title: site.name }, site.name),
      site.isKernel && badge("plain", "kernel"),
    ],
  },
  { title: "Findings", falling: true, key: (site) => weigh(severityCounts(site.findings)), cell: findingCounts },
  {
    title: "Dependences",
    falling: true,
    key: ({ carries }) => carries && weigh(CERTAINTIES.map((certainty) => carries[certainty] ?? 0)),
    cell: dependenceSummary,
  },
  {
    title: "Strides",
    falling: true,
    key: ({ strides, accessCount }) => (accessCount ? 1 - (strides.unit + strides.uniform) / accessCount : undefined),
    cell: strideBar,
  },
  {
    title: "Verdict",
    key: ({ verdict }) => (verdict ? Object.keys(VERDICTS).indexOf(verdict) : undefined),
    cell: verdictBadge,
  },
  {
    title: "Speed-up",
    falling: true,
    key: (site) => site.speedup ?? undefined,
    cell: ({ speedup }) => speedup != null && html("span", { class: speedup < 1 && "dim" }, `${speedup.toFixed(2)}×`),
  },
];

const SELECTIONS = {
  "All loops and kernels": () => true,
  "With findings": (site) => site.findings.length > 0,
  "With errors or warnings": (site) => site.findings.some((each) => each.severity !== "note"),
  "With proven dependences": (site) => site.carries?.proven,
  "With wide or variable strides": (site) => site.strides.constant + site.strides.variable > 0,
  "Not known to vectorize": (site) => ["no", "unknown"].includes(site.verdict),
  "Innermost loops": (site) => site.verdict,
  Kernels: (site) => site.isKernel,
};

function searchText(site) {
  const { place, name, verdict, words, findings } = site;
  const said = findings.map((each) => `${each.rule} ${each.severity}`);
  return [`${place.path}:${place.line}`, name, site.function, VERDICTS[verdict], words, ...said].join(" ").toLowerCase();
}

class SiteTable {
  #grid = byId("sites");
  #column = COLUMNS[2];
  #falling = true;
  #shown = [];
  #chosen;
  #onChoice;

  constructor(onChoice) {
    this.#onChoice = onChoice;
    const headings = COLUMNS.map((column) => {
      const button = html("button", { type: "button", onclick: () => this.#sortBy(column) }, column.title);
      return html("div", { role: "columnheader" }, button);
    });
    put(byId("headings"), headings);
    put(byId("show"), Object.keys(SELECTIONS).map((name) => html("option", {}, name)));
    for (const id of ["filter", "show"]) byId(id).addEventListener("input", () => this.refresh());
    this.#grid.addEventListener("scroll", () => this.#draw());
    this.#grid.addEventListener("keydown", (event) => this.#move(event));
    new ResizeObserver(() => this.#draw()).observe(this.#grid);
  }

  /** Keeps the wanted site chosen if it is still shown, and else takes the first. */
  refresh(wanted = this.#chosen) {
    const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (site) => words.every((word) => (site.searchText ??= searchText(site)).includes(word));
    this.#shown = this.#sorted(sites.filter(SELECTIONS[byId("show").value]).filter(matches));
    COLUMNS.forEach((column, index) => {
      const order = this.#falling ? "descending" : "ascending";
      byId("headings").children[index].ariaSort = column === this.#column ? order : null;
    });
    this.#grid.ariaRowCount = this.#shown.length + 1;
    byId("rows").style.height = `${this.#shown.length * ROW_HEIGHT}px`;
    byId("shown").textContent = `${this.#shown.length.toLocaleString("en")} of ${sites.length.toLocaleString("en")}`;
    byId("nothing").hidden = this.#shown.length > 0;
    byId("nothing").textContent = sites.length ? "Nothing matches." : "No loop or kernel was found.";
    this.#choose(this.#shown.includes(wanted) ? wanted : this.#shown[0]);
  }

  #sorted(chosen) {
    const sign = this.#falling ? -1 : 1;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const order = ([a], [b]) =>
      a === undefined || b === undefined
        ? (a === undefined) - (b === undefined)
        : sign * (typeof a === "string" ? compare(a, b) : a - b);
    return chosen.map((site) => [this.#column.key(site), site]).sort(order).map(([, site]) => site);
  }

  #sortBy(column) {
    this.#falling = column === this.#column ? !this.#falling : Boolean(column.falling);
    this.#column = column;
    this.refresh(null);
  }

  #move(event) {
    const page = Math.max(1, Math.floor(this.#grid.clientHeight / ROW_HEIGHT) - 1);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
    if (event.key in steps) {
      const index = this.#shown.indexOf(this.#chosen) + steps[event.key];
      this.#choose(this.#shown[Math.max(0, Math.min(this.#shown.length - 1, index))]);
      event.preventDefault();
    } else if (event.key === "Enter" && event.target === this.#grid) {
      byId("details").focus();
    }
  }

  #choose(site) {
    const top = Math.max(0, this.#shown.indexOf(site)) * ROW_HEIGHT;
    const lowest = top + 2 * ROW_HEIGHT - this.#grid.clientHeight; // the headings cover one row
    this.#grid.scrollTop = Math.min(top, Math.max(this.#grid.scrollTop, lowest));
    if (site !== this.#chosen) this.#onChoice(site);
    this.#chosen = site;
    fill(this.#grid, { "aria-activedescendant": site ? `site-${site.index}` : "" }, []);
    this.#draw();
  }

  #draw() {
    const [first, last] = inView(this.#grid, ROW_HEIGHT, this.#shown.length);
    const rows = this.#shown.slice(first, last).map((site, offset) => {
      const attributes = {
        id: `site-${site.index}`,
        role: "row",
        "aria-rowindex": first + offset + 2,
        "aria-selected": String(site === this.#chosen),
        style: { top: `${(first + offset) * ROW_HEIGHT}px` },
        onclick: () => this.#choose(site),
      };
      return html("div", attributes, COLUMNS.map((column) => html("div", { role: "gridcell" }, column.cell(site))));
    });
    put(byId("rows"), rows);
  }
}
