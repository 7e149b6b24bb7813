package live

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// dataTypes are the endings that a download may keep. Absent on purpose: programs,
// shortcuts and documents with macros, and html and svg, whose scripts a browser would run.
const dataTypes = `.txt .text .log .md .csv .tsv .json .jsonl .geojson .yaml .yml .toml .css .sql .tex .bib .ics .vcf .srt .vtt
	.png .jpg .jpeg .gif .webp .avif .wav .mid .mp3 .pdf .xlsx .docx .pptx .zip`

const maxFileName = 120

// Offer gives what may be put to the person of an offer, if any of it may.
// What it refuses comes out of the next Apply.
func (c *Checker) Offer(o wire.Offer) (wire.Offer, bool) {
	if !o.Waits() {
		if c.offers++; c.offers > wire.MaxOffers {
			c.Refuse("copies, downloads and links past 8 in one entry are dropped")
			return wire.Offer{}, false
		}
	}
	kept, why := checkOffer(o)
	if why != "" {
		c.Refuse(why)
	}
	return kept, kept.Kind != ""
}

// Refuse adds a violation to those of the next Apply.
func (c *Checker) Refuse(what string) {
	if len(c.refused) < 100 && !slices.Contains(c.refused, what) {
		c.refused = append(c.refused, what)
	}
}

// checkOffer gives the zero Offer if none of it is allowed. why is set if anything was lost.
func checkOffer(o wire.Offer) (kept wire.Offer, why string) {
	switch {
	case o.Waits():
		kept = wire.Offer{Kind: o.Kind, Text: clip.Text(o.Text, wire.MaxDialogText), Default: clip.Text(o.Default, wire.MaxAnswer)}
		if kept.Text != o.Text || kept.Default != o.Default {
			why = o.Kind + ": a message is cut at 4 KiB, and a default at 64 KiB"
		}
		return kept, why
	case o.Kind == wire.OfferCopy && len(o.Text) > wire.MaxCopy:
		return kept, "copy: text past 256 KiB is not offered"
	case o.Kind == wire.OfferLink && (len(o.Text) > wire.MaxLink || !markup.IsLink(o.Text)):
		return kept, fmt.Sprintf("the link %.60q is not offered: it must be http, https or mailto, and at most 8 KiB", o.Text)
	case o.Kind == wire.OfferCopy || o.Kind == wire.OfferLink:
		return wire.Offer{Kind: o.Kind, Text: o.Text}, ""
	case o.Kind != wire.OfferDownload:
		return kept, fmt.Sprintf("%.60q is not something that can be offered", o.Kind)
	case len(o.Data) > wire.MaxDownload:
		return kept, "download: a file past 2 MiB is not offered"
	}
	kept = wire.Offer{Kind: o.Kind, Text: fileName(o.Text), Data: o.Data}
	if kept.Text != o.Text {
		why = fmt.Sprintf("download: %.60q is offered as %q", o.Text, kept.Text)
	}
	return kept, why
}

// fileName makes a name that is no path, hides nothing, and ends as a data file's does.
func fileName(given string) string {
	name := strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, given)
	ending := path.Ext(name)
	if !slices.Contains(strings.Fields(dataTypes), strings.ToLower(ending)) {
		name, ending = name+".txt", ".txt"
	}
	stem := strings.Trim(clip.Marked(strings.TrimSuffix(name, ending), maxFileName-len(ending), ""), ". ")
	if stem == "" {
		stem = "download"
	}
	return stem + ending
}
