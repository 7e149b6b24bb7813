package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/spf13/pflag"
)

// limitFlag leaves its field zero until it is given, so that a config file's
// value can stand. It refuses an invalid limit as it is parsed.
type limitFlag struct {
	kind, shown string
	set         func(text string) error
}

func (f *limitFlag) Type() string          { return f.kind }
func (f *limitFlag) String() string        { return f.shown }
func (f *limitFlag) Set(text string) error { return f.set(text) }

// addLimitFlags adds the named flags, or with no names all of them. Help shows defaults.
func addLimitFlags(flags *pflag.FlagSet, limits *cell.Limits, defaults cell.Limits, only ...string) {
	add := func(name string, flag *limitFlag, usage string) {
		if len(only) == 0 || slices.Contains(only, name) {
			set := flag.set
			flag.set = func(text string) error { return cmp.Or(set(text), limits.Validate()) }
			flags.Var(flag, name, usage)
		}
	}
	add("time", durationFlag(&limits.Time, defaults.Time.String()), "compute time, without waits on flows (timeMs)")
	add("total-time", durationFlag(&limits.Total, defaults.Total.String()), "a frame's time, with waits (totalMs)")
	add("call-time", durationFlag(&limits.Call, defaults.Call.String()), "one flow call's time (callMs)")
	add("silence", durationFlag(&limits.Silence, defaults.Silence.String()), "time without a heartbeat before the worker is killed (silenceMs)")
	add("cpu", durationFlag(&limits.CPU, defaults.CPU.String()), "the kernel's CPU limit over a worker's life (cpuMs)")
	add("memory", sizeFlag(&limits.MemoryBytes, defaults.MemoryBytes), "the heap (memoryBytes)")
	add("file-bytes", sizeFlag(&limits.FileBytes, defaults.FileBytes), "the run's files together (fileBytes)")
	add("print-bytes", sizeFlag(&limits.PrintBytes, defaults.PrintBytes), "a frame's prints (printBytes)")
	add("steps", countFlag(&limits.Steps, defaults.Steps), "a frame's interrupt polls, the repeatable limit")
	add("calls", &limitFlag{kind: "int", shown: fmt.Sprint(defaults.Calls), set: func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 {
			return errors.New("want a whole number, at least 0")
		}
		limits.Calls = cmp.Or(n, cell.NoCalls)
		return nil
	}}, "a frame's flow calls; 0 allows none, and the standard profile's default is 1000")
}

func countFlag(field *int64, fallback int64) *limitFlag {
	return &limitFlag{kind: "int", shown: fmt.Sprint(fallback), set: func(text string) (err error) {
		if *field, err = strconv.ParseInt(text, 10, 64); err != nil || *field < 1 {
			return errors.New("want a whole number, at least 1")
		}
		return nil
	}}
}

func sizeFlag(field *int64, fallback int64) *limitFlag {
	return &limitFlag{kind: "size", shown: strings.ReplaceAll(value.Size(fallback), " ", ""), set: func(text string) (err error) {
		*field, err = parseSize(text)
		return err
	}}
}

func durationFlag(field *time.Duration, shown string) *limitFlag {
	return &limitFlag{kind: "duration", shown: shown, set: func(text string) (err error) {
		if *field, err = time.ParseDuration(text); err != nil || *field <= 0 {
			return errors.New("want a positive time with its unit, such as 500ms, 30s or 15m")
		}
		return nil
	}}
}

// parseSize reads K, M and G, with or without iB, as powers of 1024, and KB, MB and GB as powers of 1000.
func parseSize(text string) (int64, error) {
	digits := strings.TrimRightFunc(text, func(r rune) bool { return r == ' ' || unicode.IsLetter(r) })
	unit := map[string]float64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9,
		"k": 1 << 10, "kib": 1 << 10, "m": 1 << 20, "mib": 1 << 20, "g": 1 << 30, "gib": 1 << 30,
	}[strings.ToLower(strings.TrimSpace(text[len(digits):]))]
	n, err := strconv.ParseFloat(digits, 64)
	if bytes := n * unit; err == nil && bytes >= 1 && bytes < math.MaxInt64 {
		return int64(bytes), nil
	}
	return 0, errors.New("want a positive size, such as 65536, 64KiB or 128MiB")
}
