package report

import (
	"cmp"
	"fmt"
	"strings"
)

// annotations gives an item's workflow commands, after a plain line that names its
// file: GitHub shows only ten annotations of a level, and its log leaves out their files.
func annotations(suite string, item Item) string {
	title := strings.TrimSpace(suite + " " + item.Label)
	if item.Name != "" {
		title += ": " + item.Name
	}
	message := cmp.Or(item.body(), item.Label)
	out := textLines(Item{Label: item.Label, File: item.File, Line: item.Line, Name: item.Name, Elapsed: item.Elapsed})
	switch item.Level {
	case Pass:
	case Info:
		out += command("notice", item.File, item.Line, title, message)
	case Warning, Skipped:
		out += command("warning", item.File, item.Line, title, message)
	case Error:
		out += command("error", item.File, item.Line, title, message)
	}
	for _, f := range item.OtherFindings() {
		level := "warning"
		if f.Fatal {
			level = "error"
		}
		out += command(level, item.File, f.Line, suite+" finding: "+f.Kind, f.Message)
	}
	for _, warning := range item.Warnings {
		out += command("warning", item.File, 0, suite+" warning", warning)
	}
	return out
}

func command(name, file string, line int, title, message string) string {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var where string
	if file != "" {
		where = "file=" + property.Replace(Line(file)) + ","
		if line > 0 {
			where += fmt.Sprintf("line=%d,", line)
		}
	}
	return fmt.Sprintf("::%s %stitle=%s::%s\n", name, where, property.Replace(Line(title)), data.Replace(Plain(message)))
}
