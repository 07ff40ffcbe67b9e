// The table of sites. It holds elements only for the rows in view.

class SiteTable {
  #grid = byId("sites");
  #shown = [];
  #chosen;
  #order;
  #actions;

  /** `actions` has `open` and `step`, which take a site, and `sort`, which takes an order. */
  constructor(actions) {
    this.#actions = actions;
    const headings = COLUMNS.map((column) => {
      const onclick = () => actions.sort(columnOf(this.#order) === column ? reversed(this.#order) : firstOrder(column));
      const button = html("button", { type: "button", title: column.hint, onclick }, column.title);
      return html("div", { role: "columnheader", class: `of-${column.name}` }, button);
    });
    put(byId("headings"), headings);
    this.#grid.addEventListener("scroll", () => this.#draw());
    this.#grid.addEventListener("keydown", (event) => this.#move(event));
    new ResizeObserver(() => this.#reveal()).observe(this.#grid);
  }

  show(shown, order, chosen) {
    [this.#shown, this.#order, this.#chosen] = [shown, order, chosen];
    COLUMNS.forEach((column, index) => {
      const direction = order.startsWith("-") ? "descending" : "ascending";
      byId("headings").children[index].ariaSort = column === columnOf(order) ? direction : null;
    });
    fill(this.#grid, { "aria-rowcount": shown.length + 1, "aria-activedescendant": `site-${chosen?.index}` }, []);
    byId("rows").style.height = `calc(${shown.length} * var(--row))`;
    byId("nothing").hidden = shown.length > 0;
    byId("nothing").textContent = sites.length ? "Nothing matches." : "No loop or kernel was found.";
    this.#reveal();
  }

  get #rowHeight() {
    return parseFloat(getComputedStyle(this.#grid).getPropertyValue("--row"));
  }

  #move(event) {
    const page = Math.max(1, Math.floor(this.#grid.clientHeight / this.#rowHeight) - 1);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
    if (!this.#chosen || event.altKey) return;
    if (event.key in steps) {
      const index = this.#shown.indexOf(this.#chosen) + steps[event.key];
      this.#actions.step(this.#shown[Math.max(0, Math.min(this.#shown.length - 1, index))]);
      event.preventDefault();
    } else if (event.key === "Enter" && event.target === this.#grid) {
      this.#actions.open(this.#chosen);
      byId("details").focus();
    }
  }

  #reveal() {
    const top = Math.max(0, this.#shown.indexOf(this.#chosen)) * this.#rowHeight;
    const lowest = top + this.#rowHeight + byId("headings").offsetHeight - this.#grid.clientHeight;
    this.#grid.scrollTop = Math.min(top, Math.max(this.#grid.scrollTop, lowest));
    this.#draw();
  }

  #draw() {
    const [first, last] = inView(this.#grid, this.#rowHeight, this.#shown.length);
    const rows = this.#shown.slice(first, last).map((site, offset) => {
      const attributes = {
        id: `site-${site.index}`,
        role: "row",
        "aria-rowindex": first + offset + 2,
        "aria-selected": String(site === this.#chosen),
        style: { top: `calc(${first + offset} * var(--row))` },
        onclick: () => this.#actions.open(site),
      };
      const cells = COLUMNS.map(({ name, parts, draw }) => {
        const cell = { role: "gridcell", class: `of-${name}`, title: plainText(parts(site)) };
        return html("div", cell, draw ? draw(site) : spans(parts(site)));
      });
      return html("div", attributes, cells);
    });
    put(byId("rows"), rows);
  }
}
