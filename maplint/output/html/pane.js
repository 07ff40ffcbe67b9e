// A file's text, with places marked and dependences drawn. All of it can be selected and searched, but only the
// chunks that have been in view are coloured. Line numbers and labels are no text, so that they are never copied.

const LINE_HEIGHT = 24;
const EDGE = 8; // from the middle of a line to the edge of its text
const CHUNK = 40; // lines

/** Columns count characters, and strings UTF-16 units. */
const unitsBefore = (line, column) => [...line].slice(0, column - 1).join("").length;

const dependenceLabel = ({ kind, certainty, distance }) =>
  [kind, certainty !== "proven" && ` ${certainty}`, distance && `, distance ${distance}`].filter(Boolean).join("");

const commentStarts = new Map(); // for each file, the lines that start inside a comment

function startsInComment(path, index) {
  const starts = commentStarts.get(path) ?? commentStarts.set(path, [false]).get(path);
  while (starts.length <= index) {
    const [line, open] = [sources.get(path)[starts.length - 1], starts.at(-1)];
    starts.push(/\/\*|\*\//.test(line) ? colour(line, open).open : open);
  }
  return starts[index];
}

class Pane {
  #title = html("h2", {});
  #chunks = html("div", {});
  #arrows = svg("svg", { class: "arrows", "aria-hidden": "true" });
  #ruler = html("div", { class: "ruler" });
  #sheet = html("div", { class: "sheet" }, this.#chunks, this.#arrows, this.#ruler);
  #code = html("div", { class: "code", tabindex: 0, role: "region" }, this.#sheet);
  element = html("div", { class: "pane" }, this.#title, this.#code);
  #path;
  #lines = [];
  #scene;

  constructor() {
    this.#code.addEventListener("scroll", () => this.#paint());
    this.#code.addEventListener("keydown", (event) => {
      if (event.key !== "a" || !(event.ctrlKey || event.metaKey)) return;
      getSelection().selectAllChildren(this.#chunks);
      event.preventDefault();
    });
    // Browsers differ in the line ends that they put between blocks.
    this.#code.addEventListener("copy", (event) => {
      const chosen = getSelection().rangeCount && getSelection().getRangeAt(0);
      if (!chosen || !this.#sheet.contains(chosen.commonAncestorContainer)) return;
      event.clipboardData.setData("text/plain", chosen.toString());
      event.preventDefault();
    });
  }

  /** A scene has `marks`, each a place and a class, the `dependences` to draw, and the `extent` of its site. */
  show({ path, line }, scene, label) {
    if (path !== this.#path) {
      [this.#path, this.#lines] = [path, sources.get(path) ?? []];
      put(
        this.#chunks,
        range(Math.ceil(this.#lines.length / CHUNK)).map((index) => this.#plain(index)),
      );
    }
    [...this.#chunks.children].forEach((chunk, index) => chunk.className || chunk.replaceWith(this.#plain(index)));
    const dependences = scene.dependences.filter(({ source, sink }) => source.path === path && sink.path === path);
    this.#scene = { ...scene, dependences, marks: scene.marks.filter(([place]) => place.path === path) };
    put(this.#title, html("span", { class: "where" }, `${path}:${line}`), label && html("span", {}, sentence(label)));
    this.#code.ariaLabel = path;
    put(this.#arrows, dependences.map((each, lane) => this.#arrow(each, lane)).reverse());
  }

  /** Brings places into view together, or says that they do not fit. Of one that is too large, its start will do. */
  reveal(places) {
    const { clientWidth: width, clientHeight: height } = this.#code;
    const boxes = places.map((place) => this.#box(place));
    const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
    if (places.length > 1 && (right - left > width - 16 || bottom - top > height)) return false;
    this.#code.scrollTop = top - Math.floor(Math.min(4, (height - (bottom - top)) / 2 / LINE_HEIGHT)) * LINE_HEIGHT;
    this.#paint();
    this.#code.scrollLeft = Math.min(left - 8, right + 16 - width);
    return true;
  }

  #box(place) {
    const text = this.#lines[place.line - 1] ?? "";
    const columns = [place.column, place.end_line === place.line ? place.end_column : Infinity];
    const [left, right] = columns.map((column) => this.#x(text.slice(0, unitsBefore(text, column))));
    return { left, right, top: (place.line - 1) * LINE_HEIGHT, bottom: place.line * LINE_HEIGHT };
  }

  /** Where the start of a line ends, in pixels. */
  #x(start) {
    const { width } = put(this.#ruler, html("span", { class: "text" }, start)).getBoundingClientRect();
    put(this.#ruler);
    return width;
  }

  #plain(index) {
    const lines = this.#lines.slice(index * CHUNK, (index + 1) * CHUNK);
    return html(
      "div",
      { class: "unpainted", style: { height: `${lines.length * LINE_HEIGHT}px` } },
      lines.join("\n"),
      "\n",
    );
  }

  #paint() {
    const [first, last] = inView(this.#code, LINE_HEIGHT, this.#lines.length);
    for (let index = Math.floor(first / CHUNK); index * CHUNK < last; index++) {
      const chunk = this.#chunks.children[index];
      if (!chunk.className) continue;
      const count = Math.min(CHUNK, this.#lines.length - index * CHUNK);
      chunk.replaceWith(
        html(
          "div",
          {},
          range(count).map((offset) => this.#line(index * CHUNK + offset)),
        ),
      );
    }
  }

  #line(index) {
    const [text, number, { marks, dependences, extent, inKernel }] = [this.#lines[index], index + 1, this.#scene];
    const holds = (place) => place.line <= number && number <= place.end_line;
    const inside = extent?.path === this.#path && holds(extent);
    // A kernel in a host's string is code, and is coloured as such.
    const { classes } = colour(
      inside && inKernel ? text.replaceAll('"', " ") : text,
      startsInComment(this.#path, index),
    );
    for (const [place, name] of marks.filter(([place]) => holds(place))) {
      const start = place.line === number ? unitsBefore(text, place.column) : text.search(/\S|$/);
      const end = place.end_line === number ? unitsBefore(text, place.end_column) : text.length;
      const word = start + (end > start ? 0 : text.slice(start).search(/\W|$/)); // for a place that is only a start
      for (let unit = start; unit < Math.max(end, word); unit++) classes[unit] += ` ${name}`;
    }
    const starts = range(text.length).filter((unit) => classes[unit] !== classes[unit - 1]);
    const runs = starts.map((start, run) =>
      html("span", { class: classes[start] }, text.slice(start, starts[run + 1])),
    );
    const arriving = dependences.filter(({ sink }) => sink.line === number);
    const labels = [...new Map(arriving.map((each) => [dependenceLabel(each), each.certainty]))];
    const badges = labels.map(([label, certainty]) =>
      html("span", { class: `badge ${certainty}`, "data-text": label }),
    );
    const attributes = { class: inside ? "line inside" : "line", "data-text": number };
    return html("div", attributes, html("span", { class: "text" }, runs), badges, "\n");
  }

  /** It keeps to the gaps between the lines and to the margin, so that it crosses no text. */
  #arrow({ kind, certainty, source, sink }, lane) {
    const [from, to] = [source, sink]
      .map((end) => this.#box(end))
      .map(({ left, right, top, bottom }) => ({
        x: (left + right) / 2,
        y: (top + bottom) / 2,
        room: (right - left) / 4,
      }));
    const level = from.y === to.y;
    // The side of its line on which each end lies: 1 is below.
    const arrives = level ? (kind === "RAW" ? 1 : -1) : Math.sign(from.y - to.y);
    const leaves = level ? arrives : -arrives;
    const nudge = ((lane % 3) - 1) * 2;
    from.x -= Math.min(from.room, 7 - nudge);
    to.x += Math.min(to.room, 7 + nudge);
    const [out, back] = [from.y + (leaves * LINE_HEIGHT) / 2 + nudge, to.y + (arrives * LINE_HEIGHT) / 2 + nudge];
    const around = out === back ? "" : `H${this.#margin(source, sink) - 6 - 3 * (lane % 4)}V${back}`;
    const [start, tip] = [from.y + leaves * EDGE, to.y + arrives * (EDGE - 2)];
    return svg(
      "g",
      { class: `arrow ${certainty}` },
      svg("path", { class: "shaft", d: `M${from.x} ${start}V${out}${around}H${to.x}V${tip + arrives * 4}` }),
      svg("circle", { cx: from.x, cy: start, r: 2.5 }),
      svg("path", { d: `M${to.x} ${tip}l-4.5 ${arrives * 7}h9z` }),
    );
  }

  /** Where the least indented of the lines between two places starts, in pixels. */
  #margin(...places) {
    const [first, last] = places.map((place) => place.line).sort((a, b) => a - b);
    const blanks = this.#lines.slice(first - 1, last).flatMap((line) => line.match(/^\s*(?=\S)/) ?? []);
    return Math.min(...[...new Set(blanks)].map((blank) => this.#x(blank)));
  }
}
