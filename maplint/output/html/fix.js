// What a fix would do, and the two ways to take it: its patch, or the command that makes it.

function copyButton(title, text) {
  const onclick = async ({ target }) => {
    target.textContent = (await copy(text)) ? "Copied" : "Not copied";
    setTimeout(() => (target.textContent = title), 1500);
  };
  return html("button", { type: "button", class: "action", "aria-live": "polite", onclick }, title);
}

/** A page that is served without TLS, as a CI server's artefacts often are, has no `navigator.clipboard`. */
async function copy(text) {
  if (navigator.clipboard)
    return navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
  const oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  addEventListener("copy", oncopy);
  const done = document.execCommand("copy");
  removeEventListener("copy", oncopy);
  return done;
}

/** The clipboard holds text, so a patch with bytes that are not UTF-8 can only be saved. */
function patchText(patch) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(fromBase64(patch));
  } catch {
    return undefined;
  }
}

/** With one line of context, since the source is beside it, and without the indentation that all its lines share. */
function diffView(patch) {
  let number;
  const numbered = patch.map((line) => {
    if (line.startsWith("@@")) number = Number(line.match(/\d+/)[0]);
    return { sign: line[0], text: line.slice(1), number: /^[- ]/.test(line) ? number++ : number };
  });
  const isChange = (at) => ["+", "-"].includes(numbered[at]?.sign);
  const isShown = (at) => isChange(at) || (numbered[at]?.sign === " " && (isChange(at - 1) || isChange(at + 1)));
  const depths = numbered.filter(({ text }, at) => isShown(at) && text.trim()).map(({ text }) => text.search(/\S/));
  const depth = Math.min(...depths);
  const rows = numbered.map(({ sign, text, number }, at) => {
    const attributes = { class: { "+": "added", "-": "removed" }[sign], "data-text": sign };
    const head = !isShown(at - 1) && html("div", { class: "hunk" }, `line ${number}`);
    return isShown(at) && [head, html("div", attributes, text.slice(depth) || "\n")];
  });
  return html("div", { class: "diff", role: "group", "aria-label": "What the fix changes" }, rows);
}

function fixView(rule, { title, assumes, flag, lines, patch, command, path }) {
  const safe = !assumes.length;
  const text = patchText(patch);
  const file = { class: "action", href: `data:text/x-diff;base64,${patch}`, download: `${rule}.patch` };
  const applies = (each) => each.path === path && !(safe && each.assumes.length);
  const count = report.findings.flatMap((each) => (each.rule === rule ? each.fixes : [])).filter(applies).length;
  return html(
    "div",
    { class: "fix" },
    html(
      "p",
      {},
      badge(safe ? "yes" : "warning", safe ? "safe fix" : "unsafe fix"),
      " ",
      html("strong", {}, sentence(title)),
    ),
    flag && html("p", {}, sentence(`It has no effect unless you compile with \`${flag}\`.`)),
    diffView(lines),
    !safe && [
      html("p", {}, "It assumes that:"),
      html(
        "ul",
        {},
        assumes.map((each) => html("li", {}, sentence(each))),
      ),
    ],
    html(
      "p",
      { class: "actions" },
      text && copyButton("Copy diff", text),
      html("a", file, "Save diff"),
      copyButton("Copy command", command),
    ),
    html("p", { class: "command" }, code(command)),
    note(`Run it where the report was made.${count > 1 ? ` It applies all ${count} such fixes in the file.` : ""}`),
  );
}
