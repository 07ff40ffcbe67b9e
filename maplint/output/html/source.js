// Shows what was chosen in the source: in one pane, or in two where its ends lie apart or in different files.

const MOST_ARROWS = 4;

class SourceView {
  #panes = [new Pane(), new Pane()];
  #site;
  #choice;

  constructor() {
    put(
      byId("source"),
      this.#panes.map((pane) => pane.element),
    );
    new ResizeObserver(() => this.show(this.#site, this.#choice)).observe(byId("source"));
  }

  /** A choice has one or two `ends`, each a place and a label, and perhaps the one `dependence` to draw. */
  show(site, choice) {
    [this.#site, this.#choice] = [site, choice];
    const [first, second] = this.#panes;
    [first.element.hidden, second.element.hidden] = [!site, true];
    if (!site) return;
    const places = choice.ends.map(([place]) => place);
    const scene = this.#scene(places);
    if (places.every(({ path }) => path === places[0].path)) {
      const isPartial = !choice.dependence && site.dependences.length > scene.dependences.length;
      first.show(
        places[0],
        scene,
        isPartial && `${scene.dependences.length} of ${plural(site.dependences.length, "dependence")} drawn`,
      );
      if (first.reveal(places)) return;
    }
    second.element.hidden = false;
    choice.ends.forEach(([place, label], index) => this.#panes[index].show(place, scene, label));
    places.forEach((place, index) => this.#panes[index].reveal([place]));
  }

  #scene(places) {
    const { accesses, findings, dependences: all, extent, inKernel } = this.#site;
    const surest = all.filter(({ certainty }) => certainty !== "if-aliased").slice(0, MOST_ARROWS);
    const dependences = this.#choice.dependence ? [this.#choice.dependence] : surest;
    const marks = [
      ...accesses.map((access) => [access, `access ${strideKind(access)}`]),
      ...findings.map((finding) => [finding, `flagged ${finding.severity}`]),
      ...dependences.flatMap(({ source, sink }) => [source, sink].map((end) => [end, "end"])),
      ...places.map((place) => [place, "focus"]),
    ];
    return { marks, dependences, extent, inKernel };
  }
}
