package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/config"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run"
	"github.com/cellblock-run/cellblock/internal/shared/value"
)

// realmFields are those of every request that starts a run.
type realmFields struct {
	Input  json.RawMessage `json:"input"`
	Limits cell.Limits     `json:"limits"`
	Clock  bool            `json:"clock"`
	Seed   *uint64         `json:"seed"`
	// A later field is left out when empty, since stored idempotency keys have a digest of these.
	Profile cell.Profile `json:"profile,omitzero"`
	Now     string       `json:"now,omitzero"`
}

func (f realmFields) options(t *tenant.Tenant) (options run.Options, err error) {
	terms := t.Terms()
	options = run.Options{Profile: cmp.Or(f.Profile, terms.Profile), Input: f.Input, Seed: f.Seed}
	if at, err := config.ParseClock(f.Now); err == nil {
		options.Clock = runs.PinnedClock(at)
	} else if f.Now != "" {
		return options, invalid(`"now" can't be used: %v.`, err)
	} else if f.Clock {
		options.Clock = time.Now
	}
	if err := f.Profile.Validate(); err != nil {
		return options, invalid("The body can't be used: %v.", err)
	}
	if err := checkInput(f.Input); err != nil {
		return options, err
	}
	defaults := terms.Defaults(options.Profile)
	options.Limits, err = tenant.Lower(f.Limits.Or(defaults), terms.Ceilings(defaults))
	return options, err
}

func checkInput(input json.RawMessage) error {
	if len(input) > 0 {
		if err := value.Check(input); err != nil {
			return invalid("The input is %v.", err)
		}
	}
	return nil
}

// cellFields are one cell.
type cellFields struct {
	Source   *string     `json:"source"`
	Name     string      `json:"name"`
	Lang     cell.Lang   `json:"lang"`
	Markdown bool        `json:"markdown"`
	Limits   cell.Limits `json:"limits"`
}

// cell checks the fields, for a run with the given profile and limits.
func (f cellFields) cell(t *tenant.Tenant, profile cell.Profile, own cell.Limits) (cell.Cell, error) {
	switch {
	case f.Source == nil:
		return cell.Cell{}, invalid(`A cell needs its "source".`)
	case f.Lang != "" && f.Lang != cell.JavaScript && f.Lang != cell.TypeScript:
		return cell.Cell{}, invalid(`A cell's lang is "js" or "ts", not %.40q.`, f.Lang)
	case len(f.Name) > run.MaxNameBytes:
		return cell.Cell{}, invalid("A cell's name may have %d bytes.", run.MaxNameBytes)
	case f.Limits.MemoryBytes != 0 || f.Limits.CPU != 0 || f.Limits.FileBytes != 0:
		return cell.Cell{}, invalid("The limits fileBytes, memoryBytes and cpuMs are set for a run, not for one cell.")
	}
	ceilings := t.Terms().Ceilings(t.Terms().Defaults(profile))
	ceilings.MemoryBytes, ceilings.CPU, ceilings.FileBytes = own.MemoryBytes, own.CPU, own.FileBytes
	limits, err := tenant.Lower(f.Limits.Or(own), ceilings)
	return cell.Cell{Source: *f.Source, Name: f.Name, Lang: f.Lang, Markdown: f.Markdown, Limits: limits}, err
}

// listedCell is a cell in a list, where a string stands for {"source":...}.
type listedCell struct{ cellFields }

func (c *listedCell) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, &c.Source)
	case '{':
		return decodeStrictly(data, &c.cellFields)
	}
	return errors.New(`each of the cells is a string, or an object with a "source"`)
}
