// The service's JSON. A test holds each type to the schema of the same name in openapi.json.

export type Profile = "minimal" | "standard";

export interface Limits {
  /** A frame's compute. */
  timeMs?: number;
  /** A frame, waits included. */
  totalMs?: number;
  /** One call of a tool. */
  callMs?: number;
  /** A frame's calls; 0 allows none. */
  calls?: number;
  /** A frame's interrupt polls. */
  steps?: number;
  /** The heap. Not for one cell of a session. */
  memoryBytes?: number;
  /** Time without a heartbeat from the worker. */
  silenceMs?: number;
  /** The run's files together. Not for one cell of a session. */
  fileBytes?: number;
  /** A frame's prints. */
  printBytes?: number;
  /** A worker's CPU time. Not for one cell of a session. */
  cpuMs?: number;
}

export interface Flow {
  description?: string;
  input?: unknown;
  output?: unknown;
  concurrent?: boolean;
  idempotent?: boolean;
  approval?: boolean;
  pausesClock?: boolean;
}

export interface ForkRequest {
  metadata?: Record<string, string>;
  seed?: number;
}

export interface OpenRequest {
  metadata?: Record<string, string>;
  durable?: boolean;
  flows?: Record<string, Flow>;
  input?: unknown;
  limits?: Limits;
  profile?: Profile;
  clock?: boolean;
  now?: string;
  seed?: number;
}

export interface CellRequest {
  source: string;
  name?: string;
  lang?: "js" | "ts";
  markdown?: boolean;
  limits?: Limits;
  input?: unknown;
  flows?: Record<string, Flow>;
}

export interface DeclarationsRequest {
  profile?: Profile;
  flows?: Record<string, Flow>;
}

export interface Result {
  key: string;
  value?: unknown;
  error?: { code?: FailureCode; message?: string; hint?: string };
}

export type FailureCode = "flow_failed" | "invalid_input" | "capability_refused" | "timeout";

export interface ApprovalRequest {
  approve: boolean;
  key?: string;
  /** Who decided. It is recorded, unverified. */
  by?: string;
  reason?: string;
}

export interface Call {
  /** Unique, and the same if the call is sent again. */
  key: string;
  /** The tool's name. */
  flow: string;
  input: unknown;
  /** The checkpoint that the cell named. */
  at?: string;
  frame: number;
  index: number;
}

export type Files = { path: string; bytes: number }[];

export interface Outcome {
  type: "continue" | "complete" | "parked" | "raised" | "rejected" | "killed";
  last?: string;
  justification?: string;
  value?: unknown;
  /** Why it was rejected. */
  code?: string;
  /** Why it was parked or killed. */
  reason?: string;
  name?: string;
  message?: string;
  limit?: string;
  line?: number;
  column?: number;
  stack?: string;
  cause?: { name: string; message: string }[];
  /** The thrown error's own JSON properties. */
  fields?: Record<string, unknown>;
  exit?: { code?: number; signal?: string };
  /** The call that waits for approval. */
  call?: Call;
  /** After a kill, what the next cell finds. */
  realm?: "restored" | "lost";
  /** After a kill, the calls that had been sent. */
  sent?: { flow: string; index: number; key: string; answered: boolean }[];
}

export interface TracedCall {
  flow: string;
  index: number;
  startMs: number;
  ms: number;
  /** `ok`, or the failure's code. */
  status: string;
  inputBytes: number;
  outputBytes: number;
}

export interface Frame {
  frame: number;
  outcome: Outcome;
  prints: string;
  warnings?: string[];
  files?: Files;
  trace?: TracedCall[];
  bindings: { name: string; type: string; size?: string }[];
  usage: { wallMs: number; computeMs: number; steps: number; calls: number; heapBytes: number };
}

export interface RunSummary {
  id: string;
  durable: boolean;
  state: "idle" | "running" | "calling" | "approval" | "interrupted";
  frames: number;
  /** Whether it has a worker now. */
  resident: boolean;
  created: string;
  updated: string;
  metadata?: Record<string, string>;
  /** Its tenant's name, in a filtered list and for an admin. */
  tenant?: string;
}

export interface WaitingApproval {
  /** The run's id. */
  run: string;
  tenant: string;
  metadata?: Record<string, string>;
  since: string;
  call: Call;
}

export interface Run extends RunSummary {
  profile?: Profile;
  frame?: Frame;
  calls: Call[];
}

export type FindingKind = "undefined-name" | "blank-page" | "junk-text";

export interface SmokeRequest {
  source: string;
  /** A file name, whose ending gives the kind. Without one, the source decides. */
  name?: string;
  interact?: boolean;
  /** The kinds of finding that fail the verdict. */
  failOn?: FindingKind[];
  markup?: boolean;
  /** Answers for the artifact's tools and fetches. */
  fixtures?: Record<string, unknown>;
  /** The source of a component that takes children, to render around the artifact's. */
  wrapper?: string;
  props?: Record<string, unknown>;
  env?: Record<string, string>;
  limits?: { timeMs?: number; memoryBytes?: number };
}

export interface SmokeFinding {
  kind: FindingKind;
  message: string;
  line?: number;
}

export interface Verdict {
  file: string;
  status: "ok" | "failed" | "inconclusive";
  phase?: "compile" | "load" | "render" | "effect" | "interact";
  message?: string;
  line?: number;
  componentStack?: string;
  findings: SmokeFinding[];
  warnings: string[];
  libraries?: Record<string, string>;
  markup?: string;
  ms: number;
}

/** For all of a jail's programs together. A negative `timeMs`, `cpuMs` or `outputBytes` is no bound. */
export interface JailLimits {
  /** Its lifetime. */
  timeMs?: number;
  cpuMs?: number;
  memoryBytes?: number;
  /** Processes and threads. */
  procs?: number;
  outputBytes?: number;
  tmpBytes?: number;
}

export interface JailRequest {
  /** Paths of the service's host that it may read. */
  ro?: string[];
  /** Those that it may write too. */
  rw?: string[];
  /** HOST or HOST:PORT, which it may reach through a proxy. */
  allowHosts?: string[];
  limits?: JailLimits;
  metadata?: Record<string, string>;
}

export interface JailPolicy {
  ro: string[];
  rw: string[];
  allowHosts: string[];
  limits: JailLimits;
  uid: number;
  gid: number;
  layers: string[];
}

export interface JailOutcome {
  type: "exited" | "signalled" | "killed";
  code?: number;
  signal?: string;
  reason?: string;
  message?: string;
}

export interface JailUsage {
  wallMs: number;
  cpuMs: number;
  peakBytes: number;
}

export interface EgressRefusal {
  host?: string;
  reason: "not_allowed" | "private_address" | "bad_request" | "too_many_connections";
  count: number;
}

export interface JailInfo {
  id: string;
  state: "open" | "ended";
  created: string;
  expires?: string;
  metadata: Record<string, string>;
  policy: JailPolicy;
  usage: JailUsage;
  refused: EgressRefusal[];
  outcome?: JailOutcome;
}

export interface ProcessRequest {
  argv: string[];
  env?: Record<string, string>;
  /** From /tmp, its default. */
  cwd?: string;
  timeMs?: number;
  stdin?: unknown;
  /** Leaves stdin open for `write`. */
  openStdin?: boolean;
  /** How much of its latest output the service keeps. Default: 1 MiB. */
  keepBytes?: number;
  /** The program waits when `keepBytes` are unread, and no output is dropped. */
  lossless?: boolean;
}

export interface ProcessInfo {
  id: string;
  argv: string[];
  state: "running" | "ended";
  started: string;
  stdinOpen: boolean;
  outputBytes: number;
  outcome?: JailOutcome;
  usage?: JailUsage;
  refused?: EgressRefusal[];
}

export interface Chunk {
  stream: "stdout" | "stderr";
  offset: number;
  data: string;
}

export interface Output {
  chunks: Chunk[];
  next: number;
  dropped?: number;
  process?: ProcessInfo;
}

export interface Error {
  code:
    | "invalid_request" | "over_ceiling" | "unauthorized" | "forbidden_origin" | "not_granted" | "not_found" | "method_not_allowed"
    | "request_timeout" | "conflict" | "too_large" | "too_many_requests" | "too_many_runs" | "over_cpu_share"
    | "internal" | "overloaded" | "draining" | "unavailable" | "sandbox_unavailable";
  message: string;
}
