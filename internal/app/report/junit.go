package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
	elapsed time.Duration
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	// Unlike chardata, this is escaped here, with its newlines, so that it starts no line of a log.
	Body string `xml:",innerxml"`
}

func newJUnitCase(suite string, item Item) junitCase {
	c := junitCase{
		Name: Line(item.File), Class: suite, File: Line(item.File), Line: item.Line,
		Time: seconds(item.Elapsed), elapsed: item.Elapsed,
	}
	if item.Case != "" {
		c.Name += ": " + Line(item.Case)
	}
	var body strings.Builder
	_ = xml.EscapeText(&body, []byte(Plain(item.place()+"\n"+item.body()))) // a Builder never fails
	problem := &junitProblem{Message: Plain(item.Message), Body: body.String()}
	var output []string
	switch {
	case item.Level == Error:
		problem.Type = Line(item.Name)
		c.Failure = problem
	case item.Level == Skipped:
		c.Skipped = problem
	case item.body() != "":
		output = append(output, item.Label+": "+item.body())
	}
	c.Output = Plain(strings.Join(append(output, item.remarks()...), "\n"))
	return c
}

// numberRepeats makes names unique, since GitLab keeps only one case of each. The first keeps its name.
func numberRepeats(cases []junitCase) {
	taken, last := map[string]bool{}, map[string]int{}
	for _, c := range cases {
		taken[c.Name] = true
	}
	for i, c := range cases {
		if last[c.Name] == 0 {
			last[c.Name] = 1
			continue
		}
		for taken[cases[i].Name] {
			last[c.Name]++
			cases[i].Name = fmt.Sprintf("%s (%d)", c.Name, last[c.Name])
		}
		taken[cases[i].Name] = true
	}
}

func writeJUnit(out io.Writer, name string, cases []junitCase) error {
	numberRepeats(cases)
	suite := junitSuite{Name: name, Tests: len(cases), Cases: cases}
	var total time.Duration
	for _, c := range cases {
		total += c.elapsed
		if c.Failure != nil {
			suite.Failures++
		} else if c.Skipped != nil {
			suite.Skipped++
		}
	}
	suite.Time = seconds(total)
	text, err := xml.MarshalIndent(suite, "  ", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s<testsuites>\n%s\n</testsuites>\n", xml.Header, text)
	return err
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
