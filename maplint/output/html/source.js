// A file's text, coloured, with a site's accesses marked and its dependences drawn. Only the lines in view are built.

const LINE_HEIGHT = 28;
const EDGE = 8; // from the middle of a line to the edge of its text
const GUTTER = 7; // in characters
const MOST_ARROWS = 12;

const wordsOf = (text) => String.raw`\b(?:${text.trim().split(/\s+/).join("|")})\b`;
const TOKEN = new RegExp(
  Object.entries({
    comment: String.raw`//.*|/\*.*?(?:\*/|$)`,
    string: String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+'`,
    directive: String.raw`^\s*#\s*\w+`,
    keyword: wordsOf(`break case continue default do else for goto if return sizeof switch while typedef
      const extern inline register restrict static volatile _{0,2}(?:kernel|global|local|constant|private)`),
    type: wordsOf(String.raw`void bool signed unsigned struct union enum \w+_t
      (?:u?(?:char|short|int|long)|half|float|double)\d*`),
    number: String.raw`\b\d[\w.]*`,
  })
    .map(([name, pattern]) => `(?<${name}>${pattern})`)
    .join("|"),
  "g",
);

/** The class of each UTF-16 unit of a line, and whether the line ends inside a comment. */
function colour(line, inComment) {
  const opened = (inComment ? "/*" : "") + line;
  const classes = Array(opened.length).fill("");
  let open = false;
  for (const { 0: token, index, groups } of opened.matchAll(TOKEN)) {
    classes.fill(Object.keys(groups).find((name) => groups[name]), index, index + token.length);
    open = token.startsWith("/*") && !token.slice(2).endsWith("*/");
  }
  return { classes: classes.slice(opened.length - line.length), open };
}

/** Columns count characters, and strings UTF-16 units. */
const unitsBefore = (line, column) => [...line].slice(0, column - 1).join("").length;

class SourceView {
  #code = byId("code");
  #commentStarts = new Map(); // for each file, the lines that start inside a comment
  #lines = [];
  #path;
  #site;
  #focus;
  #dependence;

  constructor() {
    this.#code.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.#code);
  }

  /** Scrolls to a place. Given a dependence, that is the only one drawn. */
  show(site, place, dependence) {
    const moved = place?.path !== this.#path || site !== this.#site;
    [this.#site, this.#focus, this.#dependence, this.#path] = [site, place, dependence, place?.path];
    this.#lines = sources.get(this.#path) ?? [];
    const undrawn = this.#arrows().length < (site?.dependences.length ?? 0) && !dependence;
    const note = undrawn && dim("Choose a dependence to see one that is not drawn.");
    put(byId("source-title"), this.#path ? `${this.#path}:${place.line}` : "", note);
    this.#draw();
    if (!place) return;
    const top = (place.line - 1) * LINE_HEIGHT;
    const { scrollTop, clientHeight } = this.#code;
    if (moved || top < scrollTop + LINE_HEIGHT || top > scrollTop + clientHeight - 2 * LINE_HEIGHT) {
      this.#code.scrollTop = top - Math.min(4 * LINE_HEIGHT, clientHeight / 3);
    }
    this.#draw();
    this.#code.scrollLeft = 0;
    const left = this.#code.querySelector(".focus")?.offsetLeft ?? 0;
    if (left > this.#code.clientWidth * 0.8) this.#code.scrollLeft = left - this.#code.clientWidth / 2;
  }

  #startsInComment(index) {
    const starts = this.#commentStarts.get(this.#path) ?? [false];
    this.#commentStarts.set(this.#path, starts);
    while (starts.length <= index) {
      const [line, open] = [this.#lines[starts.length - 1], starts.at(-1)];
      starts.push(/\/\*|\*\//.test(line) ? colour(line, open).open : open);
    }
    return starts[index];
  }

  #marks() {
    const site = this.#site;
    const marks = [
      ...(site?.accesses ?? []).map((access) => [access, `access ${strideKind(access)}`]),
      ...(site?.findings ?? []).map((finding) => [finding, `flagged ${finding.severity}`]),
      ...this.#arrows().flatMap(({ ends }) => ends.map((end) => [end, "end"])),
      ...(this.#focus && this.#focus !== site?.place ? [[this.#focus, "focus"]] : []),
    ];
    return marks.filter(([place]) => place.path === this.#path);
  }

  #line(index, marks, arrows) {
    const [text, number] = [this.#lines[index], index + 1];
    const { classes } = colour(text, this.#startsInComment(index));
    for (const [place, name] of marks.filter(([place]) => place.line <= number && number <= place.end_line)) {
      const start = place.line === number ? unitsBefore(text, place.column) : text.search(/\S|$/);
      const end = place.end_line === number ? unitsBefore(text, place.end_column) : text.length;
      for (let unit = start; unit < end; unit++) classes[unit] += ` ${name}`;
    }
    const starts = range(text.length).filter((unit) => classes[unit] !== classes[unit - 1]);
    const runs = starts.map((start, run) => html("span", { class: classes[start] }, text.slice(start, starts[run + 1])));
    const site = this.#site;
    const extent = site?.place.path === this.#path && (site.loop?.extent ?? site.place);
    const inside = extent && extent.line <= number && number <= extent.end_line;
    const attributes = { class: inside ? "line inside" : "line", style: { top: `${index * LINE_HEIGHT}px` } };
    const sinks = arrows.filter(({ ends }) => ends[1].line === number).map(({ dependence }) => dependence);
    const labels = new Map(sinks.map((each) => [dependenceLabel(each), each.certainty]));
    const badges = [...labels].map(([label, certainty]) => badge(certainty, label));
    const gutter = html("span", { class: "gutter" }, number);
    return html("div", attributes, gutter, html("span", { class: "text" }, runs), badges);
  }

  /** The dependences with both ends in this file, the surest first. */
  #arrows() {
    const all = this.#dependence ? [this.#dependence] : bySureness(this.#site?.dependences ?? []);
    return all
      .map((dependence) => ({
        dependence,
        ends: [dependence.source, dependence.sink].map((end) => placed(end, this.#site.home)),
      }))
      .filter(({ ends }) => ends.every((end) => end.path === this.#path))
      .slice(0, MOST_ARROWS);
  }

  #draw() {
    const [first, last] = inView(this.#code, LINE_HEIGHT, this.#lines.length);
    const [marks, arrows] = [this.#marks(), this.#arrows()];
    const lines = range(Math.max(0, last - first)).map((offset) => this.#line(first + offset, marks, arrows));
    const sheet = this.#code.firstChild ?? this.#code.appendChild(html("div", { class: "sheet" }));
    sheet.style.height = `calc(${this.#lines.length * LINE_HEIGHT}px + 50%)`;
    put(sheet, lines);
    const drawn = arrows.map((arrow, lane) => this.#arrow(arrow, lane)).reverse();
    fill(sheet, {}, [svg("svg", { class: "arrows", "aria-hidden": "true" }, drawn)]);
  }

  /** The middle of a place's first line, in pixels. */
  #middle(place) {
    const text = this.#lines[place.line - 1] ?? "";
    const end = place.end_line === place.line ? place.end_column : Infinity;
    const [left, right] = [place.column, end].map((column) => this.#width(text.slice(0, unitsBefore(text, column))));
    return { x: this.#width(" ".repeat(GUTTER)) + (left + right) / 2, y: (place.line - 0.5) * LINE_HEIGHT };
  }

  #width(text) {
    const ruler = this.#code.firstChild.appendChild(html("span", { class: "text ruler" }, text));
    const { width } = ruler.getBoundingClientRect();
    ruler.remove();
    return width;
  }

  /** It keeps to the gaps between the lines and to the margin, so that it crosses no text. */
  #arrow({ dependence, ends }, lane) {
    const [from, to] = ends.map((end) => this.#middle(end));
    const level = from.y === to.y;
    // The side of its line on which each end lies: 1 is below.
    const arrives = level ? (dependence.kind === "RAW" ? 1 : -1) : Math.sign(from.y - to.y);
    const leaves = level ? arrives : -arrives;
    const nudge = ((lane % 3) - 1) * 2;
    from.x -= 7 - nudge;
    to.x += 7 + nudge;
    const [out, back] = [from.y + (leaves * LINE_HEIGHT) / 2 + nudge, to.y + (arrives * LINE_HEIGHT) / 2 + nudge];
    const margin = this.#width(" ".repeat(GUTTER)) - 6 - 3 * (lane % 4) + this.#indentation(ends);
    const around = out === back ? "" : `H${margin}V${back}`;
    const [start, tip] = [from.y + leaves * EDGE, to.y + arrives * (EDGE - 2)];
    return svg(
      "g",
      { class: `arrow ${dependence.certainty}` },
      svg("path", { class: "shaft", d: `M${from.x} ${start}V${out}${around}H${to.x}V${tip + arrives * 4}` }),
      svg("circle", { cx: from.x, cy: start, r: 2.5 }),
      svg("path", { d: `M${to.x} ${tip}l-4.5 ${arrives * 7}h9z` }),
    );
  }

  /** The least of the lines between two places, in pixels. */
  #indentation(places) {
    const [first, last] = places.map((place) => place.line).sort((a, b) => a - b);
    const blanks = this.#lines.slice(first - 1, last).flatMap((line) => line.match(/^\s*(?=\S)/) ?? []);
    return Math.min(...[...new Set(blanks)].map((blank) => this.#width(blank)));
  }
}

const dependenceLabel = ({ kind, certainty, distance }) =>
  [kind, certainty !== "proven" && ` ${certainty}`, distance && `, distance ${distance}`].filter(Boolean).join("");
const strideKind = ({ pattern }) => (["gather", "irregular"].includes(pattern) ? "variable" : pattern);
const bySureness = (dependences) =>
  dependences.toSorted((a, b) => CERTAINTIES.indexOf(a.certainty) - CERTAINTIES.indexOf(b.certainty));
