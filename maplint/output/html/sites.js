// The report's data, as one list of sites. A site is a loop or a kernel, with the findings that concern it.

const report = JSON.parse(byId("data").textContent);
const sources = new Map(report.sources);
const SEVERITIES = ["error", "warning", "note"];
const STRIDES = ["unit", "uniform", "constant", "variable", "unknown"];

/** A place names its file only where that is not the file of its function. */
const placed = (row, path) => ({ ...row, path: row.path ?? path });
const startKey = (place) => `${place.line}:${place.column}:${place.path}`;
const worst = (findings) => SEVERITIES.find((severity) => findings.some((each) => each.severity === severity));

function holds(outer, inner) {
  const afterStart = inner.line - outer.line || inner.column - outer.column;
  const beforeEnd = outer.end_line - inner.line || outer.end_column - inner.column;
  return afterStart >= 0 && beforeEnd > 0;
}

function makeSites(file) {
  return file.functions.flatMap((owner) => {
    const common = (row, facts) => ({
      owner,
      home: file.path,
      place: placed(row, file.path),
      strides: facts.strides,
      accesses: facts.accesses.map((access) => placed(access, file.path)),
      dependences: facts.dependences ?? [],
      findings: [],
    });
    const loops = owner.loops.map((loop) => ({ ...common(loop, loop), name: loop.site, loop }));
    const kernel = owner.work_items;
    return kernel ? [{ ...common(owner, kernel), name: owner.name, kernel }, ...loops] : loops;
  });
}

/** The sites that name each place: a finding may lie in a function that a loop or a kernel calls. */
function indexByPlace(sites) {
  const index = new Map();
  for (const site of sites) {
    if (site.loop && site.owner.kernel) continue;
    const sinks = site.dependences.map((each) => each.sink);
    const places = [site.place, ...site.accesses, ...(site.kernel?.branches ?? sinks)];
    for (const key of new Set(places.map((each) => startKey(placed(each, site.home))))) {
      index.set(key, index.get(key) ?? []).get(key).push(site);
    }
  }
  return index;
}

const standsBefore = (place) =>
  /^\s*#\s*pragma|_Pragma|num_simd_work_items/.test(sources.get(place.path)[place.line - 1] ?? "");

/** The loop or kernel that a pragma or an attribute stands before, or else the one that a place lies in. */
function siteAround(place, inFile) {
  if (standsBefore(place)) return inFile.find((site) => site.place.line >= place.line);
  const last = inFile.findLast((site) => site.place.line <= place.line);
  if (last?.owner.kernel) {
    // The report does not say where a kernel ends, but a brace at the margin does.
    const between = sources.get(place.path).slice(last.owner.line, place.line - 1);
    if (!between.some((line) => line.startsWith("}"))) return inFile.find((site) => site.owner === last.owner);
  }
  return inFile.findLast((site) => site.loop && holds(site.loop.extent, place));
}

/** Gives each finding to its sites, and returns those that have none. */
function dealOut(findings, sites) {
  const byPlace = indexByPlace(sites);
  const byFile = Map.groupBy(sites, (site) => site.place.path);
  const around = (place) => siteAround(place, byFile.get(place.path) ?? []);
  return findings.filter((finding) => {
    if (finding.rule === "incomplete-analysis") return false; // the list of what was left out says it in full
    const named = byPlace.get(startKey(finding)) ?? [];
    // Of the loops of a nest that name a place, the finding is the innermost's, unless it breaks another's pragma.
    const innermost = [...new Map(named.map((site) => [site.owner, site])).values()];
    const pragmas = finding.related.filter(standsBefore).map(around);
    const blamed = named.filter((site) => pragmas.includes(site));
    const owners = blamed.length ? blamed : innermost;
    if (!owners.length) owners.push(...[finding, ...finding.related].map(around).filter(Boolean).slice(0, 1));
    for (const site of owners) site.findings.push(finding);
    return !owners.length;
  });
}

const sites = report.files.flatMap(makeSites);
const strayFindings = dealOut(report.findings, sites);
sites.forEach((site, index) => (site.index = index));

function findingsOn(access, site) {
  const key = startKey(access);
  const isAt = (place) => startKey(place) === key && place.end_column === access.end_column;
  return site.findings.filter((finding) => isAt(finding) || finding.related.some(isAt));
}
