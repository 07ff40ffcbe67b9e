// Finds the maplint program. A workspace has a say only if it is trusted, since its files may be anyone's.
const fs = require("node:fs");
const path = require("node:path");

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function locate({ configured, folders, trusted, searchPath, home }) {
  const workspace = trusted ? folders : [];
  const name = configured.replace(/^~(?=\/)/, () => home) || "maplint";
  if (path.isAbsolute(name)) return [name].find(isProgram);
  // A relative entry of PATH would lead into whatever folder the editor was started in.
  const installed = [...searchPath.split(path.delimiter).filter(path.isAbsolute), path.join(home, ".local/bin")];
  const environments = workspace.flatMap((folder) => [".venv/bin", "venv/bin"].map((bin) => path.join(folder, bin)));
  const places = name.includes("/") ? workspace : [...environments, ...installed];
  return places.map((folder) => path.join(folder, name)).find(isProgram);
}

module.exports = { locate };
