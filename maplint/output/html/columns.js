// What the table says of a site. A cell is a list of [class, text], so that the filter reads just what is shown.

const VERDICTS = {
  yes: "vectorizable",
  "with-checks": "with checks",
  "with-reassociation": "with reassociation",
  unknown: "unknown",
  no: "not vectorizable",
};

const spans = (parts) => parts.filter(Boolean).map(([name, text]) => html("span", { class: name }, text));
const plainText = (parts) => parts.flatMap((part) => (part ? part[1] : [])).join(" ");
const severityCounts = (findings) => SEVERITIES.map((one) => findings.filter((each) => each.severity === one).length);
/** Orders by the first count, then by the second, and so on. */
const weigh = (counts) => counts.reduce((total, count) => total * 1e4 + Math.min(count, 9999), 0);

function unreadCount(some) {
  const counts = ["loop", "kernel", "pragma"].map((noun) => [sum(some.map((site) => site.unread?.[noun] ?? 0)), noun]);
  const named = counts.filter(([count]) => count).map(([count, noun]) => plural(count, noun));
  const what = new Intl.ListFormat("en").format(named) || (some.some((site) => site.unread) && "code");
  return what && `${what} unread`;
}

function verdictParts(site) {
  const { kind, diverges, verdict, limit, onDevice } = site;
  if (kind === "unread") return [["badge possible", unreadCount([site])]];
  if (kind === "code") return [["badge plain", "outside loops"]];
  if (kind === "kernel") return [["badge plain", diverges ? "may diverge" : "uniform control"]];
  if (onDevice) return [["badge plain", "device loop"]];
  if (verdict === "yes" && limit) return [["badge yes", `up to ${limit} at once`]];
  return [verdict ? [`badge ${verdict}`, VERDICTS[verdict]] : ["badge plain", "outer loop"]];
}

const siteParts = ({ kind, name, depth, variant, place }) => [
  depth > 1 && ["dim", "›".repeat(Math.min(6, depth - 1))],
  ["name", name || place.path.split("/").at(-1)],
  kind === "kernel" && ["badge plain", "kernel"],
  variant.length > 0 && ["variant", variant.join(" ")],
];

const findingParts = ({ findings, related, reason }) => [
  ...severityCounts(findings).map((n, rank) => n > 0 && [`badge ${SEVERITIES[rank]}`, plural(n, SEVERITIES[rank])]),
  findings.some((each) => each.fixes.length) && ["badge yes", "fix"],
  findings.length > 0 && ["rules", [...new Set(findings.map((each) => each.rule))].join(", ")],
  !findings.length && reason && ["rules dim", reason.replaceAll("`", "")],
  !findings.length && !reason && related.length > 0 && ["dim", `${related.length} related`],
];

function dependenceParts({ carries }) {
  const present = CERTAINTIES.filter((certainty) => carries?.[certainty]);
  const parts = present.map((certainty) => [`badge ${certainty}`, `${carries[certainty].join(" ")} ${certainty}`]);
  return carries && !parts.length ? [["dim", "none"]] : parts;
}

function strideShares({ strides, accessCount }) {
  return STRIDES.filter((kind) => strides?.[kind]).map((kind) => [
    kind,
    `${percent(strides[kind] / accessCount)} ${kind}`,
  ]);
}

function strideBar(site) {
  const shares = strideShares(site);
  const parts = shares.map(([kind]) => html("i", { class: `stride ${kind}`, style: { flexGrow: site.strides[kind] } }));
  return shares.length > 0 && html("span", { class: "bar", role: "img", "aria-label": plainText(shares) }, parts);
}

const shareOf = (site) => (hasProfile ? site.share : site.estimate) ?? undefined;
const vectorSpeedup = (site) => (site.onDevice ? undefined : (site.speedup ?? undefined));

// A site whose key is undefined goes last, whichever way the column is sorted. A column with no key at all is left out.
const COLUMNS = [
  {
    name: "place",
    title: "Place",
    key: (site) => site.index,
    parts: ({ place: { path, line } }) => [["path", `${path}:${line}`]],
    draw: ({ place: { path, line } }) => html("span", { class: "path" }, html("bdi", {}, path, ":", line)),
  },
  { name: "site", title: "Site", key: (site) => site.name, parts: siteParts },
  {
    name: "findings",
    title: "Findings",
    falling: true,
    key: (site) => -Math.min(site.rank, report.findings.length + (site.kind === "unread" ? 0 : 1)),
    parts: findingParts,
  },
  {
    name: "share",
    title: hasProfile ? "Share" : "Est. share",
    hint: hasProfile ? "Of the profile, inner loops included" : "Of the estimated cycles; --profile measures it",
    falling: true,
    key: shareOf,
    parts: (site) => [shareOf(site) >= 0 && [shareOf(site) < report.cold ? "dim" : "hot", percent(shareOf(site))]],
  },
  {
    name: "gain",
    title: "Gain",
    hint: "The estimated speed-up once the best finding's help is followed",
    falling: true,
    key: (site) => site.gain,
    parts: ({ gain }) => [gain && ["hot", `${gain}×`]],
  },
  {
    name: "compiler",
    title: "Compiler",
    hint: "What the compiler did, by its remarks",
    key: (site) => site.compiler ?? undefined,
    parts: ({ compiler }) => [compiler && [compiler === "scalar" ? "badge plain" : "badge yes", compiler]],
  },
  {
    name: "dependences",
    title: "Dependences",
    falling: true,
    key: ({ carries }) => carries && weigh(CERTAINTIES.map((certainty) => carries[certainty]?.length ?? 0)),
    parts: dependenceParts,
    draw: (site) => [spans(dependenceParts(site).slice(0, 1)), dependenceParts(site).length > 1 && dim("…")],
  },
  {
    name: "strides",
    title: "Strides",
    falling: true,
    key: ({ strides, accessCount }) => (accessCount ? 1 - (strides.unit + strides.uniform) / accessCount : undefined),
    parts: strideShares,
    draw: strideBar,
  },
  { name: "verdict", title: "Verdict", key: (site) => plainText(verdictParts(site)), parts: verdictParts },
  {
    name: "simd",
    title: "SIMD",
    hint: "The estimated speed-up from vectorizing the loop as it stands",
    falling: true,
    key: vectorSpeedup,
    parts: (site) => [vectorSpeedup(site) >= 0 && [site.speedup < 1 ? "dim" : "", `${site.speedup.toFixed(2)}×`]],
  },
].filter(({ key }) => !sites.length || sites.some((site) => key(site) !== undefined));

// An order is a column's name, after a minus if it falls.
const USUAL_ORDER = hasProfile ? "-share" : "-findings";
const columnOf = (order) => COLUMNS.find(({ name }) => name === order.replace(/^-/, ""));
const firstOrder = (column) => (column.falling ? "-" : "") + column.name;
const reversed = (order) => (order.startsWith("-") ? order.slice(1) : `-${order}`);

function sorted(some, order) {
  const [{ key }, sign] = [columnOf(order), order.startsWith("-") ? -1 : 1];
  const { compare } = new Intl.Collator("en", { numeric: true });
  const byKey = ([a], [b]) =>
    a === undefined || b === undefined
      ? (a === undefined) - (b === undefined)
      : sign * (typeof a === "string" ? compare(a, b) : a - b);
  // Of a nest whose loops are equally hot, the one with the finding is the one to open.
  const byRank = ([, a], [, b]) => (a.rank === b.rank ? 0 : a.rank - b.rank);
  const keyed = some.map((site) => [key(site), site]);
  return keyed.sort((a, b) => byKey(a, b) || byRank(a, b)).map(([, site]) => site);
}
