package smoke_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/cellblock-run/cellblock/internal/worker/compile/svg"
	"github.com/cellblock-run/cellblock/smoke"
)

// parses is a page that throws the first of texts for which DOMParser's answer is not the one wanted.
func parses(texts []string, wellFormed bool) string {
	data, _ := json.Marshal([]any{texts, wellFormed})
	return script("const [texts, wanted] = " + string(data) + `;
		for (const text of texts) if (!new DOMParser().parseFromString(text, 'text/xml').querySelector('parsererror') !== wanted) throw new Error(text)`)
}

func TestDOMParserReportsMalformedXML(t *testing.T) {
	// Random edits of a document, of which those that the SVG parser accepts must pass.
	const seed = `<?xml version="1.0"?><!-- <a> & --><svg a="1 > &amp;" b='"'><g><![CDATA[<&]]>x &#38; y</g ><é/><?pi <b> ?></svg>`
	const marks = `<>/&;"'= ![]-?a`
	sound := []string{seed, `<!DOCTYPE a [<!ENTITY b "<c/>">]><a>&b;</a>`, `<!DOCTYPE a SYSTEM "a>.dtd"><a>&nbsp;</a>`}
	for random := rand.New(rand.NewPCG(1, 2)); len(sound) < 300; {
		at := random.IntN(len(seed))
		text := seed[:at] + string(marks[random.IntN(len(marks))]) + seed[at+random.IntN(2):]
		if _, fault := svg.Parse(text, 0, 0); fault == nil {
			sound = append(sound, text)
		}
	}
	expect(t, smoke.OK, smoke.Options{}, []expectation{
		{name: "sound.html", source: parses(sound, true)},
		{name: "malformed.html", source: parses([]string{"", "text", "<a>", "<a><b></a>", "<a/><b/>", "<a/>b", "<a b=1/>", "<a b/>", `<a b="1" b="2"/>`, "<a>&</a>", "<a>&nbsp;</a>", "<a>1 < 2</a>", "</a>", "<a><!-- </a>"}, false)},
		{name: "message.html", source: script(`document.body.append(new DOMParser().parseFromString('<svg>\n<g></svg>', 'image/svg+xml').getElementsByTagName('parsererror')[0].textContent)`), markup: "error on line 2"},
	})
}
