// Finds an xcomlint that can serve the editor.

import { execFile } from "node:child_process";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

export type Search = { program: string } | { problem: string };

const INSTALL =
  'Run `pip install ".[editor]"` in a clone of xcomlint, in the selected Python environment or ' +
  "one on PATH, or give the program in the setting `xcomlint.path`.";

/** The setting alone if there is one; else the Python environment's program, then PATH's. */
export async function findProgram(python: string | undefined): Promise<Search> {
  const setting = vscode.workspace.getConfiguration("xcomlint").get("path", "").trim();
  const candidates = setting ? [expanded(setting)] : [...beside(python), "xcomlint"];
  let problem = `${setting ? candidates[0] : "xcomlint"} was not found.`;
  for (const program of candidates) {
    const { missing, failure } = await tryServer(program);
    if (failure === undefined) {
      return { program };
    }
    if (!missing) {
      problem = `${program} cannot start its server (${failure}).`;
    }
  }
  return { problem: `${problem} ${INSTALL}` };
}

function expanded(setting: string): string {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "";
  return setting.replace(/^~(?=[\\/])/, () => os.homedir()).replace("${workspaceFolder}", () => folder);
}

/** On Windows, conda and the system's Python keep their programs one folder down. */
function beside(python: string | undefined): string[] {
  if (python === undefined) {
    return [];
  }
  const folder = path.dirname(python);
  return process.platform === "win32"
    ? [path.join(folder, "xcomlint.exe"), path.join(folder, "Scripts", "xcomlint.exe")]
    : [path.join(folder, "xcomlint")];
}

/** A server ends well when its input does. One that is too old, or lacks its extra, says so. */
function tryServer(program: string): Promise<{ missing: boolean; failure?: string }> {
  return new Promise((resolve) => {
    const child = execFile(program, ["server"], (error, _output, errors) => {
      const lastLine = errors.trim().split("\n").at(-1);
      resolve({ missing: error?.code === "ENOENT", failure: error ? lastLine || error.message : undefined });
    });
    child.stdin?.end();
  });
}
