// Files and folders from the user's disk.
import type { Input } from "../../generated/core.js";

const MAX_FOLDER_DEPTH = 32;

const toInput = (file: File): Input => ({ name: file.webkitRelativePath || file.name, blob: file });

/** Shows the browser's picker. Gives no files if the user closes it. */
export function pickFiles({ folder = false } = {}): Promise<Input[]> {
  const picker = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    webkitdirectory: folder,
  });
  return new Promise((resolve) => {
    picker.onchange = picker.oncancel = () => resolve([...(picker.files ?? [])].map(toInput));
    picker.click();
  });
}

async function children(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const all: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return all;
    all.push(...batch);
  }
}

async function walk(entry: FileSystemEntry, depth: number): Promise<Input[]> {
  if (entry.isFile) {
    const blob = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), blob }];
  }
  if (depth === MAX_FOLDER_DEPTH) return [];
  const entries = await children(entry as FileSystemDirectoryEntry);
  return (await Promise.all(entries.map((child) => walk(child, depth + 1)))).flat();
}

/** Call this during the drop event: the browser empties `transfer` afterwards. */
export async function droppedFiles(transfer: DataTransfer): Promise<Input[]> {
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return walk(entry, 0);
    return file ? [toInput(file)] : [];
  });
  return (await Promise.all(found)).flat();
}
