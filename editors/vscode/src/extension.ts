// Starts `xcomlint server`, and starts it again when the choice of program may have changed.

import { PVSC_EXTENSION_ID, PythonExtension } from "@vscode/python-extension";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { findProgram } from "./program";

let client: LanguageClient | undefined;
let starting = Promise.resolve();

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("xcomlint", { log: true });
  const python = vscode.extensions.getExtension(PVSC_EXTENSION_ID)
    ? await PythonExtension.api()
    : undefined;
  // One start at a time, or two quick changes would leave two servers running.
  const restart = () => {
    starting = starting.then(() => start(python, output)).catch((error) => output.error(error));
  };
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("xcomlint.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("xcomlint")) {
        restart();
      }
    }),
  );
  if (python) {
    context.subscriptions.push(python.environments.onDidChangeActiveEnvironmentPath(restart));
  }
  restart();
}

export async function deactivate(): Promise<void> {
  const old = client;
  client = undefined;
  if (old?.isRunning()) {
    await old.dispose();
  }
}

async function start(
  python: PythonExtension | undefined,
  outputChannel: vscode.LogOutputChannel,
): Promise<void> {
  await deactivate();
  const search = await findProgram(python && (await selectedInterpreter(python)));
  if ("problem" in search) {
    void explain(search.problem);
    return;
  }
  outputChannel.info(`Starting ${search.program} server`);
  // Templates and deployment files come in any language, so the server sees every file.
  const options = { documentSelector: [{ scheme: "file" }], outputChannel };
  client = new LanguageClient("xcomlint", { command: search.program, args: ["server"] }, options);
  await client.start();
}

async function selectedInterpreter({ environments }: PythonExtension): Promise<string | undefined> {
  const selected = environments.getActiveEnvironmentPath(vscode.workspace.workspaceFolders?.[0]);
  return (await environments.resolveEnvironment(selected))?.executable.uri?.fsPath;
}

async function explain(problem: string): Promise<void> {
  const choice = await vscode.window.showWarningMessage(problem, "Try again", "Open the setting");
  if (choice === "Try again") {
    await vscode.commands.executeCommand("xcomlint.restart");
  } else if (choice) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "xcomlint.path");
  }
}
