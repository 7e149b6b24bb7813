"""The service's JSON, as its openapi.json has it. Answers may gain fields."""

from typing import Any, Literal, TypedDict

ErrorCode = Literal[
    "invalid_request",
    "over_ceiling",
    "unauthorized",
    "forbidden_origin",
    "not_granted",
    "not_found",
    "method_not_allowed",
    "request_timeout",
    "conflict",
    "too_large",
    "too_many_requests",
    "too_many_runs",
    "over_cpu_share",
    "internal",
    "overloaded",
    "draining",
    "unavailable",
    "sandbox_unavailable",
]
FailureCode = Literal["flow_failed", "invalid_input", "capability_refused", "timeout"]
FindingKind = Literal["undefined-name", "blank-page", "junk-text"]
Lang = Literal["js", "ts"]


class Limits(TypedDict, total=False):
    """A run's limits. The service's own spelling, such as timeMs, is taken too."""

    time_ms: float
    total_ms: float
    call_ms: float
    calls: int
    steps: int
    memory_bytes: int
    silence_ms: float
    file_bytes: int
    print_bytes: int
    cpu_ms: float


class _FlowCall(TypedDict):
    key: str
    flow: str
    input: Any
    frame: int
    index: int


class FlowCall(_FlowCall, total=False):
    at: str


class Cause(TypedDict):
    name: str
    message: str


class Exit(TypedDict, total=False):
    code: int
    signal: str


class SentCall(TypedDict):
    flow: str
    index: int
    key: str
    answered: bool


class _Outcome(TypedDict):
    type: Literal["continue", "complete", "parked", "raised", "rejected", "killed"]


class Outcome(_Outcome, total=False):
    last: str
    justification: str
    value: Any
    code: str
    reason: str
    name: str
    message: str
    limit: str
    line: int
    column: int
    stack: str
    cause: list[Cause]
    fields: dict[str, Any]
    exit: Exit
    call: FlowCall
    realm: Literal["restored", "lost"]
    sent: list[SentCall]


class File(TypedDict):
    path: str
    bytes: int


class TracedCall(TypedDict):
    flow: str
    index: int
    startMs: float
    ms: float
    status: str
    inputBytes: int
    outputBytes: int


class _Binding(TypedDict):
    name: str
    type: str


class Binding(_Binding, total=False):
    size: str


class Usage(TypedDict):
    wallMs: float
    computeMs: float
    steps: int
    calls: int
    heapBytes: int


class _Frame(TypedDict):
    frame: int
    outcome: Outcome
    prints: str
    bindings: list[Binding]
    usage: Usage


class Frame(_Frame, total=False):
    warnings: list[str]
    files: list[File]
    trace: list[TracedCall]


class _RunSummary(TypedDict):
    id: str
    durable: bool
    state: Literal["idle", "running", "calling", "approval", "interrupted"]
    frames: int
    resident: bool
    created: str
    updated: str


class RunSummary(_RunSummary, total=False):
    metadata: dict[str, str]
    tenant: str


class _WaitingApproval(TypedDict):
    run: str
    tenant: str
    since: str
    call: FlowCall


class WaitingApproval(_WaitingApproval, total=False):
    metadata: dict[str, str]


class _Run(RunSummary):
    calls: list[FlowCall]


class Run(_Run, total=False):
    profile: Literal["minimal", "standard"]
    frame: Frame


class _Finding(TypedDict):
    kind: FindingKind
    message: str


class Finding(_Finding, total=False):
    line: int


class _Verdict(TypedDict):
    file: str
    status: Literal["ok", "failed", "inconclusive"]
    warnings: list[str]
    findings: list[Finding]
    ms: int


class Verdict(_Verdict, total=False):
    phase: Literal["compile", "load", "render", "effect", "interact"]
    message: str
    line: int
    componentStack: str
    libraries: dict[str, str]
    markup: str


class Flow(TypedDict, total=False):
    description: str
    input: Any
    output: Any
    concurrent: bool
    idempotent: bool
    approval: bool
    pausesClock: bool


Stream = Literal["stdout", "stderr"]


class JailLimits(TypedDict, total=False):
    """For all of a jail's programs together. The service's own spelling is taken too."""

    time_ms: int
    cpu_ms: int
    memory_bytes: int
    procs: int
    output_bytes: int
    tmp_bytes: int


class LimitsInForce(TypedDict, total=False):
    timeMs: int
    cpuMs: int
    memoryBytes: int
    procs: int
    outputBytes: int
    tmpBytes: int


class JailPolicy(TypedDict):
    ro: list[str]
    rw: list[str]
    allowHosts: list[str]
    limits: LimitsInForce
    uid: int
    gid: int
    layers: list[str]


class _JailOutcome(TypedDict):
    type: Literal["exited", "signalled", "killed"]


class JailOutcome(_JailOutcome, total=False):
    code: int
    signal: str
    reason: str
    message: str


class JailUsage(TypedDict):
    wallMs: float
    cpuMs: float
    peakBytes: int


class _EgressRefusal(TypedDict):
    reason: Literal["not_allowed", "private_address", "bad_request", "too_many_connections"]
    count: int


class EgressRefusal(_EgressRefusal, total=False):
    host: str


class _JailInfo(TypedDict):
    id: str
    state: Literal["open", "ended"]
    created: str
    metadata: dict[str, str]
    policy: JailPolicy
    usage: JailUsage
    refused: list[EgressRefusal]


class JailInfo(_JailInfo, total=False):
    expires: str
    outcome: JailOutcome


class _ProcessInfo(TypedDict):
    id: str
    argv: list[str]
    state: Literal["running", "ended"]
    started: str
    stdinOpen: bool
    outputBytes: int


class ProcessInfo(_ProcessInfo, total=False):
    outcome: JailOutcome
    usage: JailUsage
    refused: list[EgressRefusal]
