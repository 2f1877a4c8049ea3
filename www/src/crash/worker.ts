import type { Input } from "../../generated/core.js";

export const crashCalls = {
  recognises: (_inputs: Input[]): boolean => false,
  open: async (_inputs: Input[]): Promise<string> => "",
  attach: async (_inputs: Input[]): Promise<boolean> => false,
  close: (): void => {},
};
