// The report's data. A site is a row of the table; its accesses, dependences and cost are unpacked on demand.

const report = JSON.parse(byId("data").textContent);
const sources = new Map(report.sources);
const SEVERITIES = ["error", "warning", "note"];
const STRIDES = ["unit", "uniform", "constant", "variable", "unknown"];
const CERTAINTIES = ["proven", "possible", "if-aliased"];

const sites = report.sites.map((site, index) => {
  const [findings, related] = [site.findings, site.related].map((some) => some.map((at) => report.findings[at]));
  const gain = Math.max(site.gain ?? 0, ...findings.map((each) => each.gain ?? 0)) || undefined;
  const accessCount = sum(Object.values(site.strides ?? {}));
  return { variant: [], ...site, index, findings, related, gain, accessCount, rank: site.findings[0] ?? Infinity };
});
const hasProfile = sites.some((site) => site.share != null);

for (const site of sites) for (const finding of site.findings) finding.site = site;

// A macro or a variant may put several sites at one place. The later ones are numbered, and a variant is counted once.
for (const [address, same] of Map.groupBy(sites, ({ place }) => placeInAddress(place))) {
  same.forEach((site, number) => {
    site.address = number ? `${address}~${number + 1}` : address;
    site.repeats = same.slice(0, number).some(({ kind, name }) => kind === site.kind && name === site.name);
  });
}

function placeInAddress({ path, line, column }) {
  return `${encodeURIComponent(path.toWellFormed()).replaceAll("%2F", "/")}:${line}:${column}`;
}

/** A place names its file only where that is not the file of its function. */
const placed = (row, path) => ({ ...row, path: row.path ?? path });
const samePlace = (a, b) => ["path", "line", "column", "end_column"].every((key) => a[key] === b[key]);
const worst = (findings) => SEVERITIES.find((severity) => findings.some((each) => each.severity === severity));
const strideKind = ({ pattern }) => (["gather", "irregular"].includes(pattern) ? "variable" : pattern);

/** With `row`, the site as the table knows it. The surest dependences come first. */
async function withDetails(row) {
  const packed = new Response(fromBase64(report.packs[Math.floor(row.index / report.pack_size)]));
  const pack = await new Response(packed.body.pipeThrough(new DecompressionStream("deflate"))).json();
  const { loop, kernel } = pack[row.index % report.pack_size];
  const accesses = ((loop ?? kernel)?.accesses ?? []).map((access) => placed(access, row.home));
  const dependences = (loop?.dependences ?? [])
    .map((each) => ({ ...each, source: placed(each.source, row.home), sink: placed(each.sink, row.home) }))
    .sort((a, b) => CERTAINTIES.indexOf(a.certainty) - CERTAINTIES.indexOf(b.certainty));
  return { ...row, row, loop, kernel, accesses, dependences };
}

function findingsOn(access, site) {
  return site.findings.filter((finding) => [finding, ...finding.related].some((place) => samePlace(place, access)));
}

/** The other loops of the nests that hold a loop, or those of a kernel, with the kernel. */
function nestOf(site) {
  const isInner = (each) => each?.kind === "loop" && (each.inKernel || each.depth > 1);
  if (!site.function) return [];
  let [first, last] = [site.index, site.index];
  while (first > 0 && isInner(sites[first]) && sites[first - 1].function === site.function) first--;
  while (isInner(sites[last + 1]) && sites[last + 1].function === site.function) last++;
  return sites.slice(first, last + 1);
}
