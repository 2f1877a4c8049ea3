import type { Input } from "../../generated/core.js";
import type { Inference } from "./types.ts";

export const openSnapshot = (_slot: string, _inputs: Input[]): string | Inference => "";
export const closeSnapshot = (_slot: string): void => {};
export const snapshotCalls = {};
