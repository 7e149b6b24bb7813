package egress

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, hosts ...string) Rules {
	t.Helper()
	rules, err := Parse(hosts)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

var normalForms = map[string]string{
	"API.Example.":           "api.example",
	" a_b.example:0443\r":    "a_b.example:443",
	"Bücher.example:8080":    "xn--bcher-kva.example:8080",
	"XN--BCHER-KVA.example":  "xn--bcher-kva.example",
	"ａｐｉ。example。":           "api.example",
	"1.example":              "1.example",
	"192.0.2.1":              "192.0.2.1",
	"2001:DB8:0::1":          "[2001:db8::1]",
	"[2001:db8::1]":          "[2001:db8::1]",
	"[::1]:80":               "[::1]:80",
	"[::ffff:192.0.2.1]:443": "192.0.2.1:443",
}

var badEntries = map[string][]string{
	"no scheme":       {"https://a.example", "a.example/v1", "10.0.0.0/8"},
	"wildcards":       {"*", "*.example", "a.example:*"},
	"its port":        {"a.example:", "a.example:0", "a.example:65536", "a.example:https", "a.example:+1"},
	"[ADDRESS]:PORT":  {"1:2:3:4:5:6:7:8:80", "::1:65535"},
	"four decimal":    {"127.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.0.0.1.", "1.2.3.256", "１２７.0.0.1", "a.0X1"},
	"neither":         {"", ".", ":80", ".example", "a..example", "a.example..", "a b", "a,b", "a\nb", "a\x00", "\xff", "[a.example]", "[192.0.2.1]", "[fe80::1%lo]:80", "fe80::1%lo", strings.Repeat("a.", 200) + "b"},
	"number 1 may no": {"user:secret@a.example"},
}

func TestEntriesHaveOneNormalForm(t *testing.T) {
	for entry, want := range normalForms {
		if got := mustParse(t, entry, want).Hosts(); !slices.Equal(got, []string{want}) {
			t.Errorf("%q is %q, want %q", entry, got, want)
		}
	}
}

func TestBadEntriesAreExplained(t *testing.T) {
	for says, entries := range badEntries {
		for _, entry := range entries {
			if rules, err := Parse([]string{entry}); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%q gave %v, %v; want %q", entry, rules.Hosts(), err, says)
			}
		}
	}
	if _, err := Parse(slices.Repeat([]string{"a"}, maxRules+1)); err == nil {
		t.Error("the list has no bound")
	}
}

func TestCovers(t *testing.T) {
	grant := mustParse(t, "a.example", "b.example:80", "b.example:443", "c.example:443")
	for entry, want := range map[string]bool{
		"A.example.": true, "a.example:443": true, "b.example": true,
		"a.example:22": false, "c.example": false, "x.a.example": false, "example": false,
	} {
		if got := grant.Covers(mustParse(t, "c.example:443", entry)); got != want {
			t.Errorf("%s: got %t", entry, got)
		}
	}
	if !grant.Covers(Rules{}) || (Rules{}).Covers(grant) {
		t.Error("the empty rules are misjudged")
	}
}

func TestTheJailKeepsItsLoopbackUnlessTheHostsIsAllowed(t *testing.T) {
	for entry, want := range map[string]bool{"a.example": true, "127.0.0.1:81": false, "[::1]:81": false, "localhost:81": false} {
		if got := slices.Contains(mustParse(t, entry).Env("127.0.0.1:1"), "no_proxy=localhost,127.0.0.1,::1"); got != want {
			t.Errorf("%s: got %t", entry, got)
		}
	}
}

// FuzzParse holds that a rule is printable, stable, and means one host.
func FuzzParse(f *testing.F) {
	for entry := range normalForms {
		f.Add(entry)
	}
	for _, entries := range badEntries {
		for _, entry := range entries {
			f.Add(entry)
		}
	}
	f.Fuzz(func(t *testing.T, entry string) {
		rules, err := Parse([]string{entry})
		if err != nil {
			return
		}
		if again := mustParse(t, rules.Hosts()...); !slices.Equal(again.targets, rules.targets) || !again.Covers(rules) {
			t.Fatalf("%q is %v, and then %v", entry, rules.targets, again.targets)
		}
		rule := rules.targets[0]
		if _, err := netip.ParseAddr(rule.host); err != nil && (strings.Trim(rule.host, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" || strings.Trim(rule.host, "0123456789.") == "") {
			t.Fatalf("%q has the host %q", entry, rule.host)
		}
		if port := rule.ports()[0]; rules.allows("x."+rule.host, port) || rules.allows(rule.host, port+1) {
			t.Fatalf("%q allows more than it names", entry)
		}
	})
}
