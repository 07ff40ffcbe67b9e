// The report's data. A site is a loop or a kernel; its accesses, dependences and cost are unpacked on demand.

const report = JSON.parse(byId("data").textContent);
const sources = new Map(report.sources);
const SEVERITIES = ["error", "warning", "note"];
const STRIDES = ["unit", "uniform", "constant", "variable", "unknown"];

const sites = report.sites.map((site, index) => ({
  ...site,
  index,
  findings: site.findings.map((number) => report.findings[number]),
  accessCount: STRIDES.reduce((sum, kind) => sum + site.strides[kind], 0),
}));

/** A place names its file only where that is not the file of its function. */
const placed = (row, path) => ({ ...row, path: row.path ?? path });
const worst = (findings) => SEVERITIES.find((severity) => findings.some((each) => each.severity === severity));

async function withDetails(site) {
  const packed = report.packs[Math.floor(site.index / report.pack_size)];
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const pack = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  const { loop, kernel } = pack[site.index % report.pack_size];
  const accesses = (loop ?? kernel).accesses.map((access) => placed(access, site.home));
  return { ...site, loop, kernel, accesses, dependences: loop?.dependences ?? [] };
}

function findingsOn(access, site) {
  const isAt = (place) => ["path", "line", "column", "end_column"].every((key) => place[key] === access[key]);
  return site.findings.filter((finding) => isAt(finding) || finding.related.some(isAt));
}
