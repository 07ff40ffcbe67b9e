// The page's state in its address: #PATH:LINE:COLUMN?filter=WORDS&show=SELECTION&order=-COLUMN

const USUAL = { filter: "", show: "", order: USUAL_ORDER };
const QUIET = 80; // ms between two changes of one entry of the history: browsers refuse many more

function addressOf(state) {
  const changed = Object.keys(USUAL).filter((key) => state[key] !== USUAL[key]);
  const query = new URLSearchParams(changed.map((key) => [key, state[key]]));
  return `#${state.site?.address ?? ""}${changed.length ? `?${query}` : ""}`;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The state that the address names, with a `notice` of each part of it that this report lacks. */
function addressed() {
  const [, place, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const given = new URLSearchParams(query);
  const state = Object.fromEntries(Object.entries(USUAL).map(([key, usual]) => [key, given.get(key) ?? usual]));
  const name = decoded(place);
  const site = place ? sites.find(({ address }) => `${decoded(address)}:`.startsWith(`${name}:`)) : undefined;
  const unknown = Object.entries({ show: SELECTIONS.has(state.show), order: columnOf(state.order) })
    .filter(([, isKnown]) => !isKnown)
    .map(([key]) => key);
  const lacking = [...(place && !site ? [name] : []), ...unknown.map((key) => `${key}=${state[key]}`)];
  for (const key of unknown) state[key] = USUAL[key];
  if (site && !selected(state).includes(site)) Object.assign(state, { filter: "", show: "" });
  const notice = lacking.length ? `Nothing in this report matches \`${lacking.join("` or `")}\` in the address.` : "";
  return { ...state, site, notice, reading: !notice && (history.state?.reading ?? Boolean(site)) };
}

/** Each change is an entry of the history, but a run of keys, in the filter or in the table, is one. */
class Trail {
  #run;
  #written = 0;
  #timer;
  #pending;

  record(state, run) {
    const [entry, address] = [{ reading: state.reading }, addressOf(state)];
    const continues = run && run === this.#run;
    this.#run = run;
    if (continues) {
      this.#pending = () => history.replaceState(entry, "", address);
      clearTimeout(this.#timer);
      if (performance.now() - this.#written > QUIET) this.#flush();
      else this.#timer = setTimeout(() => this.#flush(), QUIET);
      return;
    }
    this.#flush();
    // Only a narrow window shows the table and the details by turns.
    const isTurned = isNarrow() && state.reading !== (history.state?.reading ?? Boolean(location.hash.match(/^#[^?]/)));
    history[address !== (location.hash || "#") || isTurned ? "pushState" : "replaceState"](entry, "", address);
  }

  /** The browser has gone to another entry. */
  reset() {
    this.#run = this.#pending = undefined;
  }

  #flush() {
    this.#pending?.();
    [this.#pending, this.#written] = [undefined, performance.now()];
  }
}

const isNarrow = () => byId("back").checkVisibility();
