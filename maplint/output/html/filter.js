// Which sites are shown: those of a selection that match the words of the filter.

const isOf = (severity) => (finding) => finding.severity === severity;

function rowsOf(kind) {
  const count = (some) => some.filter((site) => site.kind === kind && !site.repeats).length;
  const read = sites.some((site) => site.unread?.[kind]) ? " read" : "";
  const label = (some) => count(some) > 0 && plural(count(some), kind) + read;
  return { title: `All ${kind}s`, tone: "plain", keeps: (site) => site.kind === kind, label };
}

function rowsWith(test, tone, noun, many = `${noun}s`) {
  const count = (some) => sum(some.map((site) => site.findings.filter(test).length));
  const label = (some) => count(some) > 0 && plural(count(some), noun, many);
  return { title: `With ${many}`, tone, keeps: (site) => site.findings.some(test), label };
}

// One with a `label` is a count in the header too. The footer has the same counts, of the rows that are shown.
const SELECTIONS = new Map(
  Object.entries({
    "": { title: "All rows", keeps: () => true },
    loops: rowsOf("loop"),
    kernels: rowsOf("kernel"),
    unread: { title: "Unread", tone: "possible", keeps: (site) => site.unread, label: unreadCount },
    findings: { title: "With findings", keeps: (site) => site.findings.length > 0 },
    errors: rowsWith(isOf("error"), "error", "error"),
    warnings: rowsWith(isOf("warning"), "warning", "warning"),
    notes: rowsWith(isOf("note"), "note", "note"),
    fixable: { ...rowsWith((finding) => finding.fixes.length, "yes", "fixable", "fixable"), title: "With fixes" },
    proven: { title: "Proven dependences", keeps: (site) => site.carries?.proven },
    strided: { title: "Wide strides", keeps: ({ strides }) => strides?.constant || strides?.variable },
    scalar: { title: "May not vectorize", keeps: (site) => !site.onDevice && ["no", "unknown"].includes(site.verdict) },
    innermost: { title: "Innermost loops", keeps: (site) => site.verdict },
  }),
);

function searchText(site) {
  const shown = COLUMNS.map((column) => plainText(column.parts(site)));
  return [...shown, site.function, site.words].join(" ").toLowerCase();
}

/** A word may be part of a longer one. The kind of a dependence may not, and binds to a certainty that follows it. */
function matcher(query) {
  const terms = new RegExp(String.raw`(raw|war|waw)(?:\s+(${CERTAINTIES.join("|")}))?(?!\S)|\S+`, "g");
  const tests = [...query.toLowerCase().matchAll(terms)].map(([term, kind, certainty]) => {
    if (!kind) return (text) => text.includes(term);
    const pattern = new RegExp(String.raw`\b${kind}\b${certainty ? `(?: war| waw)* ${certainty}` : ""}`);
    return (text) => pattern.test(text);
  });
  return (site) => tests.every((test) => test((site.searchText ??= searchText(site))));
}

const selected = ({ filter, show }) => sites.filter(SELECTIONS.get(show).keeps).filter(matcher(filter));
