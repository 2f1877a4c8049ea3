// Links the parts of the wasm core that src/wasm/parts.rs marks, when the core first calls one.
// The names that start with `__wasm_split` are those of the wasm_split_helpers crate.

export type Part = "crash" | "formats" | "symbols";

/** Gives a part's modules in order. One that two parts share must be the same object in both. */
export type PartSource = (part: Part) => WebAssembly.Module[];

let core: { exports: object; table: WebAssembly.Table; source: PartSource };
const linked = new Set<WebAssembly.Module>();

export function provideParts(exports: object, source: PartSource): void {
  core = { exports, table: Reflect.get(exports, "__indirect_function_table"), source };
}

function link(module: WebAssembly.Module): void {
  // A debug build also imports a constant that is named for that build.
  const canary = WebAssembly.Module.imports(module).find(({ name }) => name.startsWith("__canary"));
  new WebAssembly.Instance(module, { __wasm_split: { ...core.exports, ...(canary && { [canary.name]: ~0xdead }) } });
  linked.add(module);
}

function loader(part: Part): (callback: number, data: number) => void {
  return (callback, data) => {
    let isLoaded = true;
    try {
      for (const module of core.source(part)) if (!linked.has(module)) link(module);
    } catch (error) {
      // The core turns this into a message, and tries again on the next call.
      console.warn(error);
      isLoaded = false;
    }
    core.table.get(callback)(data, isLoaded);
  };
}

export const __wasm_split_load_crash = loader("crash");
export const __wasm_split_load_formats = loader("formats");
export const __wasm_split_load_symbols = loader("symbols");
