// Puts the parts of the page together. All that is shown follows from `state`, and that from the address.

let state = {};
let shown = [];
const trail = new Trail();
const details = new Details(new SourceView(), open);
const table = new SiteTable({
  open,
  step: (site) => change({ site }, "step"),
  sort: (order) => change({ order, site: undefined }),
});

/** A link may lead to a row that the filter hides. */
function open(site) {
  if (site === details.chosen) details.goHome();
  change({ site, reading: true, ...(shown.includes(site) ? {} : { filter: "", show: "" }) });
}

function change(changes, run) {
  render({ ...state, notice: "", ...changes });
  trail.record(state, run);
}

function render(next) {
  if (Object.keys(USUAL).some((key) => next[key] !== state[key])) shown = sorted(selected(next), next.order);
  state = { ...next, site: shown.includes(next.site) ? next.site : undefined };
  const chosen = state.site ?? shown[0];
  for (const key of Object.keys(USUAL)) if (byId(key).value !== state[key]) byId(key).value = state[key];
  for (const button of byId("totals").querySelectorAll("button")) {
    button.ariaPressed = String(button.value === state.show && Boolean(state.show || !state.filter));
  }
  put(byId("notice"), sentence(state.notice)).hidden = !state.notice;
  document.body.classList.toggle("reading", state.reading && Boolean(chosen));
  showCounts();
  table.show(shown, state.order, chosen);
  if (chosen !== details.chosen) details.show(chosen);
}

function showCounts() {
  const isPart = shown.length < sites.length;
  const counts = isPart ? [...SELECTIONS.values()].map(({ label }) => label?.(shown)).filter(Boolean) : [];
  const rows = (isPart ? `${shown.length.toLocaleString("en")} of ` : "") + plural(sites.length, "row");
  byId("shown").textContent = counts.length ? `${rows}: ${counts.join(", ")}` : rows;
}

function showControls() {
  const counts = [...SELECTIONS].map(([show, { label, tone }]) => {
    const text = show ? label?.(sites) : plural(report.files, "file");
    const onclick = () => change({ show: show === state.show ? "" : show, filter: "" });
    return text && html("button", { type: "button", class: `badge ${tone ?? "plain"}`, value: show, onclick }, text);
  });
  fill(byId("totals"), {}, counts);
  put(
    byId("show"),
    [...SELECTIONS].map(([value, { title }]) => html("option", { value }, title)),
  );
  const orders = COLUMNS.flatMap((column) => [firstOrder(column), reversed(firstOrder(column))]);
  const titleOf = (order) => `${columnOf(order).title} ${order.startsWith("-") ? "↓" : "↑"}`;
  put(
    byId("order"),
    orders.map((value) => html("option", { value }, titleOf(value))),
  );
  put(
    byId("legend"),
    STRIDES.map((kind) => html("span", {}, html("i", { class: `swatch stride ${kind}` }), kind)),
  );
}

function backToTable() {
  if (state.reading) change({ reading: false });
  byId("sites").focus();
}

byId("filter").addEventListener("input", ({ target }) => change({ filter: target.value }, "filter"));
byId("show").addEventListener("change", ({ target }) => change({ show: target.value }));
byId("order").addEventListener("change", ({ target }) => change({ order: target.value, site: undefined }));
byId("back").addEventListener("click", backToTable);
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});

document.addEventListener("keydown", (event) => {
  const typing = event.target === byId("filter");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (typing ? !["Enter", "ArrowDown"].includes(event.key) : !["Escape", "/"].includes(event.key)) return;
  backToTable();
  if (event.key === "/") byId("filter").focus();
  event.preventDefault();
});

addEventListener("popstate", () => {
  trail.reset();
  render(addressed());
});

showControls();
render(addressed());
byId("sites").focus();
