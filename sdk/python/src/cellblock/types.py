"""The service's JSON, as its openapi.json has it. Answers may gain fields."""

from typing import Any, Literal, TypedDict

ErrorCode = Literal[
    "invalid_request",
    "over_ceiling",
    "unauthorized",
    "forbidden_origin",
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
