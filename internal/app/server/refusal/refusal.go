// Package refusal is the service's one error shape.
package refusal

import (
	"fmt"
	"net/http"
	"time"
)

// Code says why a request was refused. Clients switch on it.
type Code string

// The codes.
const (
	InvalidRequest     Code = "invalid_request"
	Unauthorized       Code = "unauthorized"
	ForbiddenOrigin    Code = "forbidden_origin"
	NotGranted         Code = "not_granted"
	OverCeiling        Code = "over_ceiling"
	NotFound           Code = "not_found"
	MethodNotAllowed   Code = "method_not_allowed"
	RequestTimeout     Code = "request_timeout"
	Conflict           Code = "conflict"
	TooLarge           Code = "too_large"
	TooManyRequests    Code = "too_many_requests"
	TooManyRuns        Code = "too_many_runs"
	OverCPUShare       Code = "over_cpu_share"
	Internal           Code = "internal"
	Overloaded         Code = "overloaded"
	Draining           Code = "draining"
	Unavailable        Code = "unavailable"
	SandboxUnavailable Code = "sandbox_unavailable"
)

// Status is the code's HTTP status.
func (c Code) Status() int {
	switch c {
	case InvalidRequest, OverCeiling:
		return http.StatusBadRequest
	case Unauthorized:
		return http.StatusUnauthorized
	case ForbiddenOrigin, NotGranted:
		return http.StatusForbidden
	case NotFound:
		return http.StatusNotFound
	case MethodNotAllowed:
		return http.StatusMethodNotAllowed
	case RequestTimeout:
		return http.StatusRequestTimeout
	case Conflict:
		return http.StatusConflict
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	case TooManyRequests, TooManyRuns, OverCPUShare:
		return http.StatusTooManyRequests
	case Overloaded, Draining, Unavailable, SandboxUnavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// Error is a refusal. Its message is for the client, and may quote the request,
// so only its code is logged.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// RetryAfter is a guess at when to try again. Default: a second.
	RetryAfter time.Duration `json:"-"`
}

// ErrDraining refuses what comes once the service has begun to stop.
var ErrDraining = &Error{Code: Draining, Message: "The service is shutting down."}

// New formats a refusal.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }
