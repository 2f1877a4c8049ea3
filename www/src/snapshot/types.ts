export type Inference = object;
