// Which bytes of which cache lines, or which banks, neighbouring iterations or work-items touch.

const ITERATIONS = 16;
const MOST_STRIPS = 64;
const DEEPEST_QUEUE = 8; // boxes in a bank, the last of which may count the rest
const WIDEST_LANE = 16; // bytes that a work-item moves at once
const LABEL = 1 / 20; // the part of a strip that a number needs

/** Of a warp's request: an access of a kernel, or the very one whose cost a finding states. */
function warpPicture(request) {
  const { lanes, lane_offsets: known, assumed_offsets: assumed, transactions, banks, size } = request;
  if (!transactions && !banks) return note("Neither transactions nor banks are counted for this access.");
  if (!known && !assumed) return note("The analysis cannot tell which addresses this access touches.");
  const starts = (known ?? assumed).map((offset, index) => [lanes[index], offset]);
  if (banks) return bankPicture(starts, request);
  const strips = touched(starts, request.ranges ?? [[0, size]], transactions.size);
  const outcome = `${plural(lanes.length, "work-item")} ${usage(strips, transactions.size, "transaction")}`;
  const company = request.ranges?.length > 1 ? " and the accesses beside it" : "";
  const caption = `For \`${request.text}\`${company}, ${known ? "if aligned" : "at worst"}, ${outcome}. ${legend("work-item")}`;
  const tone = transactions.needed > transactions.fewest ? "constant" : "unit";
  return figure(stripDrawing(strips, transactions.size, tone, Boolean(known)), caption);
}

function loopPicture(access, unit) {
  const { step_bytes: step, size, stride_bytes: stride } = access;
  if (access.pattern === "unknown" || !size)
    return note("The analysis cannot tell which addresses this access touches.");
  const offsets = range(ITERATIONS).map((index) => index * (step ?? unit * 2 * Math.ceil(size / unit)));
  const strips = touched(
    offsets.map((offset, index) => [index, offset - Math.min(...offsets)]),
    [[0, size]],
    unit,
  );
  const outcome = `${ITERATIONS} neighbouring iterations ${usage(strips, unit, "cache line")} for this access`;
  const drift = stride ? `\`${stride}\` bytes apart` : "at changing distances";
  const caption =
    step === null
      ? `The addresses lie ${drift}. At worst, as drawn here, ${outcome}.`
      : `If aligned${access.usual_stride ? " and away from the edges" : ""}, ${outcome}.`;
  return figure(stripDrawing(strips, unit, strideKind(access), step !== null), `${caption} ${legend("iteration")}`);
}

const legend = (who) => `Each bar is one of them, and each box the bytes of one ${who}.`;

function usage(strips, unit, noun) {
  const bytes = (pieces) => new Set(pieces.flatMap(({ start, end }) => range(end - start).map((n) => start + n))).size;
  const share = Math.round((100 * sum([...strips.values()].map(bytes))) / (strips.size * unit));
  return `touch ${plural(strips.size, noun)} of ${unit} bytes, and use ${share}% of them`;
}

function figure(drawing, caption) {
  fill(drawing, { role: "img", "aria-label": caption }, []);
  return html("figure", {}, drawing, html("figcaption", {}, sentence(caption)));
}

/** For each unit of memory that is touched, in order, the stretches of it and who touches them first. */
function touched(starts, ranges, unit) {
  const strips = new Map();
  for (const [who, offset] of starts) {
    for (const [first, last] of ranges.map((bounds) => bounds.map((bound) => offset + bound))) {
      for (let strip = Math.floor(first / unit); strip * unit < last; strip++) {
        const [start, end] = [Math.max(0, first - strip * unit), Math.min(unit, last - strip * unit)];
        const pieces = strips.set(strip, strips.get(strip) ?? []).get(strip);
        const same = pieces.find((piece) => piece.start === start && piece.end === end);
        if (same) same.shared = true;
        else pieces.push({ start, end, who });
      }
    }
  }
  return new Map([...strips].sort(([a], [b]) => a - b));
}

function stripDrawing(strips, unit, tone, exact) {
  const piece = ({ start, end, who, shared }) => {
    const style = { left: `${(100 * start) / unit}%`, width: `${(100 * (end - start)) / unit}%` };
    const fits = (end - start) / Math.max(unit, 64) >= LABEL;
    return html(
      "span",
      { class: `box stride ${tone}`, style, title: `${who}${shared ? " and others" : ""}` },
      fits && who,
    );
  };
  const drawn = [...strips].slice(0, MOST_STRIPS).map(([number, pieces]) => {
    const strip = html("span", { class: "strip" }, pieces.map(piece));
    return html("div", {}, exact && html("small", {}, `+${number * unit}`), strip);
  });
  const more = strips.size > drawn.length && html("small", {}, `and ${strips.size - drawn.length} more`);
  return html("div", { class: unit > 32 ? "strips wide" : "strips" }, drawn, more);
}

/** Only the lanes that are served together when the queue is longest, so the deepest column is the conflict. */
function bankPicture(starts, { text, size, banks: { count, width, ways, phase, broadcast } }) {
  const served = starts.filter(([who]) => phase.includes(who));
  const wordsOf = (some) => [...touched(some, [[0, Math.min(size, WIDEST_LANE)]], width)];
  const words = broadcast ? wordsOf(served) : served.flatMap((start) => wordsOf([start]));
  const queues = Map.groupBy(words, ([word]) => word % count);
  const columns = range(count).map((bank) => {
    const queue = (queues.get(bank) ?? []).map(([, [{ who }]]) => who);
    const drawn = queue.length > DEEPEST_QUEUE ? queue.slice(0, DEEPEST_QUEUE - 1) : queue;
    const boxes = drawn.map((who) =>
      html("span", { class: `box stride ${queue.length > 1 ? "variable" : "unit"}` }, who),
    );
    const more = queue.length > drawn.length && html("small", { class: "more" }, `+${queue.length - drawn.length}`);
    return html("div", { class: "bank" }, html("small", {}, bank), queue.length ? boxes : html("i", {}), more);
  });
  const verdict = ways > 1 ? `${ways} work-items queue at one bank` : "no work-item waits for a bank";
  const boxes = `each box a word of ${width} bytes, with the first work-item that asks for it`;
  const which = `Drawn: the ${plural(served.length, "work-item")} served together in the worst case.`;
  const caption = `For \`${text}\`, ${verdict}. Each column is a bank, and ${boxes}. ${which}`;
  return figure(html("div", { class: "banks" }, columns), caption);
}
