const assert = require("node:assert");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const test = require("node:test");

const { locate } = require("./locate");

test("a workspace's own maplint is run only if it is trusted", (context) => {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "maplint-"));
  context.after(() => fs.rmSync(home, { recursive: true }));
  const [own, installed] = ["project/.venv/bin", "bin"].map((folder) => {
    fs.mkdirSync(path.join(home, folder), { recursive: true });
    fs.writeFileSync(path.join(home, folder, "maplint"), "", { mode: 0o755 });
    return path.join(home, folder, "maplint");
  });
  const usual = { configured: "", folders: [path.join(home, "project")], searchPath: path.dirname(installed), home };

  assert.equal(locate({ ...usual, trusted: true }), own);
  assert.equal(locate({ ...usual, trusted: false }), installed);
  assert.equal(locate({ ...usual, trusted: true, configured: ".venv/bin/maplint" }), own);
  assert.equal(locate({ ...usual, trusted: false, configured: ".venv/bin/maplint" }), undefined);
  assert.equal(locate({ ...usual, trusted: true, configured: "~/bin/maplint" }), installed);
  assert.equal(locate({ ...usual, trusted: false, searchPath: path.relative(".", path.dirname(own)) }), undefined);
});
