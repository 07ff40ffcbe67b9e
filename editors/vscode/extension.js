// Starts `maplint server`, and starts it again when what it was started with changes.
const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const { locate } = require("./locate");

const documentSelector = [
  ...["file", "untitled"].flatMap((scheme) => ["c", "opencl"].map((language) => ({ scheme, language }))),
  ...["cpp", "python"].map((language) => ({ scheme: "file", language })), // for headers, and kernels in strings
  { scheme: "file", pattern: "**/*.{h,cl,clh,ocl,opencl}" }, // another extension may claim these
];

let client;
let pending = Promise.resolve(); // restarts take turns

async function start(outputChannel) {
  const configuration = vscode.workspace.getConfiguration("maplint");
  const command = locate({
    configured: configuration.get("path"),
    folders: (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
    trusted: vscode.workspace.isTrusted,
    searchPath: process.env.PATH ?? "",
    home: os.homedir(),
  });
  if (!command) {
    vscode.window
      .showErrorMessage("maplint was not found. Install it, or set maplint.path.", "Open Settings")
      .then((chosen) => chosen && vscode.commands.executeCommand("workbench.action.openSettings", "maplint.path"));
    return;
  }
  // What the server calls `maplint` is `maplint.settings` here.
  const settings = ({ items }) => items.map(() => vscode.workspace.getConfiguration("maplint").get("settings"));
  const options = { documentSelector, outputChannel, middleware: { workspace: { configuration: settings } } };
  client = new LanguageClient("maplint", "maplint", { command, args: ["server"] }, options);
  await client.start();
}

async function stop() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) await old.stop();
}

function activate(context) {
  const output = vscode.window.createOutputChannel("maplint", { log: true });
  const log = (error) => output.error(error);
  const restart = () => (pending = pending.then(stop).catch(log).then(() => start(output)).catch(log));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("maplint.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("maplint.path") && restart()),
  );
  return restart();
}

module.exports = { activate, deactivate: () => pending.then(stop) };
