// Colours a line of C.

const wordsOf = (text) => String.raw`\b(?:${text.trim().split(/\s+/).join("|")})\b`;
const TOKEN = new RegExp(
  Object.entries({
    comment: String.raw`//.*|/\*.*?(?:\*/|$)`,
    string: String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+'`,
    directive: String.raw`^\s*#\s*\w+`,
    keyword: wordsOf(`break case continue default do else for goto if return sizeof switch while typedef
      const extern inline register restrict static volatile _{0,2}(?:kernel|global|local|constant|private)`),
    type: wordsOf(String.raw`void bool signed unsigned struct union enum \w+_t
      (?:u?(?:char|short|int|long)|half|float|double)\d*`),
    number: String.raw`\b\d[\w.]*`,
  })
    .map(([name, pattern]) => `(?<${name}>${pattern})`)
    .join("|"),
  "g",
);

/** The class of each UTF-16 unit of a line, and whether the line ends inside a comment. */
function colour(line, inComment) {
  const opened = (inComment ? "/*" : "") + line;
  const classes = Array(opened.length).fill("");
  let open = false;
  for (const { 0: token, index, groups } of opened.matchAll(TOKEN)) {
    classes.fill(
      Object.keys(groups).find((name) => groups[name]),
      index,
      index + token.length,
    );
    open = token.startsWith("/*") && !token.slice(2).endsWith("*/");
  }
  return { classes: classes.slice(opened.length - line.length), open };
}
