// Looks at the page as a reader would. The tests run it in the page, so that a sweep costs one call.

window.all = (selector, root = document) => [...root.querySelectorAll(selector)];
window.one = (selector, text = "") => all(selector).find((each) => each.textContent.includes(text));

window.settled = async () => {
  do await new Promise(requestAnimationFrame);
  while (one("#details").ariaBusy);
};

window.boxInView = (element) => {
  element.scrollIntoView({ block: "nearest" });
  return element.getClientRects()[0];
};

/** The texts of cells that, as a filter, do not find their own row. */
window.unfoundTexts = () => {
  const cells = (row) => all("span:not(.bar)", row).map((each) => [each.textContent, row.id]);
  const finds = (words, id) => {
    Object.assign(one("#filter"), { value: words }).dispatchEvent(new Event("input"));
    return document.getElementById(id);
  };
  return [...new Map(all("#rows > *").flatMap(cells))].filter(([text, id]) => text !== "…" && !finds(text, id));
};

/** Whether nothing hides or clips the two ends of an element. Of one that no pane could hold, the start will do. */
window.isInView = (element) => {
  const { left, right, top, height } = element.getClientRects()[0] ?? {};
  const fits = right - left < (element.closest(".code")?.clientWidth ?? Infinity) - 16;
  const hits = (x) => (element.closest(".line") ?? element).contains(document.elementFromPoint(x, top + height / 2));
  return height > 0 && hits(left + 1) && (!fits || hits(right - 1));
};

/** The marked text that can be seen, each with its file and line. */
window.marked = () =>
  all(".pane:not([hidden]) .line").flatMap((line) => {
    const runs = all(".focus", line).filter(isInView);
    const path = line.closest(".pane").querySelector(".where").textContent.replace(/:\d+$/, "");
    return runs.length ? [[`${path}:${line.dataset.text}`, runs.map((run) => run.textContent).join("")]] : [];
  });

/** Chooses each row in turn, and gathers what `look` says of it. */
window.sweep = async (look) => {
  const [found, count] = [[], one("#sites").ariaRowCount - 1];
  for (let index = 0; index < count; index++) {
    one(`#rows [aria-rowindex="${index + 2}"]`).click();
    await settled();
    found.push(...look(one("#details h2").textContent));
  }
  return found;
};

/** The places that a row, or a link or a row of its details, fails to bring into view; and what is cut off. */
window.lostPlaces = (name) => {
  const home = one("#details h2 + p .link").textContent.replace(/:\d+$/, "");
  const lost = (what, texts) =>
    texts
      .map((text) => text.match(/^(?:(.*):)?(\d+):\d+$/))
      .map(([, path, line]) => `${path ?? home}:${line}`)
      .filter((place) => !marked().some(([shown]) => shown === place))
      .map((place) => `${name}: ${what} does not show ${place}`);
  const first = one(".finding:not(.plain) .link");
  const found = first ? lost("the row", [first.textContent]) : [];
  for (const link of all("#details .finding .link").filter((each) => /\d+:\d+$/.test(each.textContent))) {
    link.click();
    found.push(...lost("a link", [link.textContent]));
  }
  for (const row of all("#details tr[tabindex]")) {
    row.click();
    found.push(
      ...lost(
        "a row of the details",
        all(".place", row).map((each) => each.textContent),
      ),
    );
  }
  const isCut = (each) => each.scrollWidth > each.clientWidth + 1;
  const boxes = all("html, #sites, #details, #details :is(.diff, .finding, figure, td), .pane h2");
  return [...found, ...boxes.filter(isCut).map((each) => `${name}: ${each.tagName}.${each.className} is cut off`)];
};

/** Each finding's message, with the figures of its picture. */
window.pictures = () =>
  all(".finding figure").map((figure) => {
    const depth = (bank) => all(".box", bank).length + Number(bank.querySelector(".more")?.textContent ?? 0);
    return {
      message: figure.closest(".finding").querySelector(".message").textContent,
      caption: figure.querySelector("figcaption").textContent,
      deepest: Math.max(0, ...all(".bank", figure).map(depth)),
      strips: all(".strip", figure).length,
      lanes: [...new Set(all(".box", figure).map((box) => Number(box.textContent)))],
    };
  });

const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
const luminances = new Map();

function luminance(layers) {
  if (!luminances.has(`${layers}`)) {
    for (const layer of layers) Object.assign(canvas, { fillStyle: layer }).fillRect(0, 0, 1, 1);
    const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255));
    luminances.set(`${layers}`, 0.2126 * red + 0.7152 * green + 0.0722 * blue);
  }
  return luminances.get(`${layers}`);
}

/** The texts with less than WCAG's contrast of 4.5 to 1. */
window.faintTexts = () => {
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const hasText = (element) =>
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const texts = [
    ...all("body *:not(script, option)")
      .filter(hasText)
      .map((element) => [element]),
    ...all("[data-text]").map((element) => [element, "::before"]),
    [one("#filter"), "::placeholder"],
  ];
  return texts.flatMap(([element, part]) => {
    const layers = behind(element);
    const [dark, light] = [layers, [...layers, getComputedStyle(element, part).color]]
      .map(luminance)
      .sort((a, b) => a - b);
    const ratio = (light + 0.05) / (dark + 0.05);
    return ratio < 4.5 ? [`${element.tagName}.${element.className}: ${ratio.toFixed(2)}`] : [];
  });
};
