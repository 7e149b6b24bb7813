/** The file name that a compiled artifact has in stack traces. */
export const artifactFile = "<artifact>";

/** Whether a line of a stack trace is the artifact's. The engine calls evaluated text, such as an attribute's handler, <input>. */
export const inArtifact = (frame = "") => frame.includes(artifactFile) || frame.includes("<input>:");

export interface Import {
  from: string;
  line: number;
  /** The exports asked for, in the order of the body's parameters. "*" is the whole module. */
  names: string[];
}

/** An artifact as internal/worker/compile/artifact compiles it: a script that calls `__artifact` with this. */
export interface Program {
  imports: Import[];
  /** Those of `export * from`, and of each import() of a plain string. They have no names. */
  stars: Import[];
  dynamic: Import[];
  /** If the body's `this` has it, it is called first: with the exports, which are live, and a function that assigns the imports. */
  link?(exports: object, assign: (...values: unknown[]) => void): void;
  /** Every word of the code that could be a name from the scope. */
  words: string[];
  /** Runs the artifact's top level, given `require` and then each imported value. */
  body(...values: unknown[]): Promise<{ exports: Record<string, unknown>; declared: Record<string, unknown> }>;
}

let current: Program | undefined;

Object.assign(globalThis, { __artifact: (program: Program) => void (current = program) });

/** The program whose script ran last. */
export function takeProgram(): Program {
  const program = current;
  if (!program) throw new Error("no artifact has been evaluated");
  current = undefined;
  return program;
}
