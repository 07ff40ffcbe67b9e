// All that is known of the chosen site, its findings first. Each row and each place in it leads to the source.

const MOST_RELATED = 4; // places of a finding, until the rest is asked for

class Details {
  chosen;
  #source;
  #open;
  #site;

  /** `open` chooses another site. */
  constructor(source, open) {
    [this.#source, this.#open] = [source, open];
  }

  async show(chosen) {
    this.chosen = chosen;
    byId("details").ariaBusy = "true";
    const site = chosen && (await withDetails(chosen));
    if (this.chosen !== chosen) return;
    this.#site = site;
    put(byId("details"), site && this.#parts(site)).ariaBusy = null;
    this.goHome();
  }

  /** To the top, and in the source to the first finding, or else to the site. */
  goHome() {
    const site = this.#site;
    byId("details").scrollTop = 0;
    const choice = site?.findings.length ? this.#choiceOf(site.findings[0]) : { ends: [[site?.cause ?? site?.place]] };
    this.go(choice);
  }

  go(choice, element) {
    byId("details").querySelector(".chosen")?.classList.remove("chosen");
    element?.classList.add("chosen");
    this.#source.show(this.#site, choice);
  }

  placeText = ({ path, line, column }) => `${path === this.#site.place.path ? "" : `${path}:`}${line}:${column}`;
  placeLabel = (place) => html("span", { class: "place dim" }, this.placeText(place));

  link(place, text = this.placeText(place), choice = { ends: [[place]] }) {
    return linkButton(text, ({ currentTarget }) => this.go(choice, currentTarget));
  }

  #parts(site) {
    const { findings, related, accesses, loop, kernel, row } = site;
    const nest = nestOf(row);
    return [
      this.#heading(),
      findings.map((finding) => this.#finding(finding)),
      related.length > 0 &&
        section(
          "Related findings",
          related.map((finding) => this.#finding(finding)),
        ),
      nest.length > 1 && section(site.inKernel ? "The kernel and its loops" : "The nest", this.#nest(nest)),
      accesses.length > 0 && accessTable(site, this),
      loop && dependenceTable(site, this),
      loop?.cost && !site.onDevice && costTable(loop),
      kernel && uniformityTables(site, this),
      (loop || kernel) && heldBackList(site, this),
    ];
  }

  #heading() {
    const site = this.#site;
    const { place, loop, kernel, cause } = site;
    const { reason, remedy } = site.findings.some(({ message }) => message.includes(site.reason)) ? {} : site;
    const trips = loop?.trip_count ? `\`${loop.trip_count}\` iterations` : "unknown trip count";
    const about = loop
      ? `loop in \`${site.function}\`, depth ${loop.depth}, ${trips}`
      : kernel && `on ${kernel.device}`;
    return [
      html("h2", {}, spans([...siteParts({ ...site, depth: 0 }), ...verdictParts(site)])),
      html("p", { class: "dim" }, this.link(place, `${place.path}:${place.line}`), about && [" · ", sentence(about)]),
      loop && !site.onDevice && html("p", { class: "standing" }, sentence(this.#standing().join(" "))),
      reason && html("p", {}, html("strong", {}, "Not read: "), sentence(reason), " ", cause && this.link(cause)),
      remedy && html("p", {}, html("strong", {}, "Help: "), sentence(remedy)),
    ];
  }

  /** Where the time goes, what can be won, and what the compiler did. */
  #standing() {
    const { share, estimate, gain, compiler, loop, row } = this.#site;
    const isImprovable = loop.improvable || nestOf(row).some((each) => each.findings.length);
    return [
      share != null && `${percent(share)} of the profile.`,
      !hasProfile && estimate != null && `${percent(estimate)} of the estimated cycles.`,
      gain && `Estimated gain: ${gain}×.`,
      loop.bound && `By the estimate it is bound by ${loop.bound}.`,
      share >= report.cold &&
        loop.bound &&
        !isImprovable &&
        "It is hot, with nothing to improve that maplint knows of.",
      compiler === "vectorized" && "The compiler vectorized it.",
      compiler === "scalar" && `The compiler left it scalar${loop.compiler_reason ? `: ${loop.compiler_reason}` : ""}.`,
    ].filter(Boolean);
  }

  #nest(nest) {
    const item = (site) => {
      const name =
        site === this.#site.row ? html("strong", {}, site.name) : linkButton(site.name, () => this.#open(site));
      const share = site.share != null && dim(percent(site.share));
      const style = { paddingLeft: `${Math.min(8, (site.depth ?? 0) - !site.inKernel)}em` };
      return html("li", { style }, name, dim(`line ${site.place.line}`), share, spans(findingParts(site)));
    };
    return html("ul", { class: "nest" }, nest.map(item));
  }

  /** A finding that has another end, as a dependence or a race does, is shown with it. */
  #choiceOf(finding) {
    const isNamed = (end) => [finding, ...finding.related].some((place) => samePlace(place, end));
    const dependence = this.#site.dependences.find(({ source, sink }) => samePlace(sink, finding) && isNamed(source));
    const other = dependence?.source ?? (!finding.speed && finding.related[0]);
    const label = finding.related.find((place) => other && samePlace(place, other))?.message;
    return {
      ends:
        other && !samePlace(other, finding)
          ? [
              [finding, finding.rule],
              [other, label],
            ]
          : [[finding]],
      dependence,
    };
  }

  #finding(finding) {
    const { rule, severity, message, help, related, fixes, request, site } = finding;
    const places = related.map((each) => html("p", { class: "dim" }, this.link(each), " ", sentence(each.message)));
    const rest = places.length > MOST_RELATED + 1 ? places.splice(MOST_RELATED) : [];
    const isOwn = site === this.#site.row;
    const owner = [site.name, ...site.variant].join(" ");
    return html(
      "article",
      { class: `finding ${isOwn ? severity : "plain"}` },
      html(
        "p",
        {},
        badge(severity),
        " ",
        html("strong", {}, rule),
        " ",
        this.link(finding, undefined, this.#choiceOf(finding)),
      ),
      html("p", { class: "message" }, sentence(message)),
      !isOwn &&
        html(
          "p",
          { class: "dim" },
          "It is listed under ",
          linkButton(owner, () => this.#open(site)),
          ".",
        ),
      isOwn && [
        request && warpPicture(request),
        places,
        rest.length > 0 && html("details", {}, html("summary", {}, `${rest.length} more places`), rest),
        help && html("p", {}, html("strong", {}, "Help: "), sentence(help)),
        fixes.map((fix) => fixView(rule, fix)),
      ],
    );
  }
}
