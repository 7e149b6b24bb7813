package smoke_test

import (
	"testing"

	"github.com/cellblock-run/cellblock/smoke"
)

// The kit skips React's checks of a prop that they have passed. Each case has a sound prop first, and then a bad one of that name.
func TestAPropThatPassedOnceIsStillChecked(t *testing.T) {
	pair := func(name, sound, bad, warning string) expectation {
		return expectation{name: name + ".jsx", source: app("return <div>" + sound + bad + "</div>"), warning: warning}
	}
	expect(t, smoke.OK, smoke.Options{}, []expectation{
		pair("nan", `<p title={1} />`, `<p title={NaN} />`, "Received NaN for the `title` attribute"),
		pair("boolean", `<p title="a" />`, `<p title={true} />`, "for a non-boolean attribute `title`"),
		pair("text", `<p hidden="until-found" />`, `<p hidden="false" />`, "Received the string `false` for the boolean attribute `hidden`"),
		pair("function", `<p title="a" />`, `<p title={() => {}} />`, "Invalid value for prop `title` on <p>"),
		pair("action", `<form action={() => {}} />`, `<p action={() => {}} />`, "Invalid value for prop `action` on <p>"),
		pair("custom", `<a-b tabindex="1" />`, `<p tabindex="1" />`, "Did you mean `tabIndex`?"),
		pair("is", `<p is="a-b" tabindex="1" />`, `<p tabindex="1" />`, "Did you mean `tabIndex`?"),
		pair("aria", `<p aria-label="a" />`, `<p aria-lable="a" />`, "Invalid aria prop `aria-lable`"),
		pair("popover", `<button popoverTarget="a" />`, `<button popoverTarget={{}} />`, "expects the ID of an Element"),
	})
}

func TestTuningKeepsAttributesAndProfilers(t *testing.T) {
	expect(t, smoke.OK, smoke.Options{}, []expectation{
		{name: "alias.jsx", source: app(`return <svg><path strokeWidth={1} /><path strokeWidth={2} /></svg>`), markup: `<path stroke-width="2"`},
		{name: "removed.jsx", markup: `<p>b</p>`, source: app(`const [title, set] = useState("a"); useEffect(() => set(), []); return <p title={title}>b</p>`)},
		{name: "ticks.jsx", markup: `<tspan x="395"`, source: `import { LineChart, Line, XAxis } from "recharts"
			export default () => <LineChart width={400} height={200} data={[{ n: 1 }, { n: 2 }]}><XAxis dataKey="n" interval={0} /><Line dataKey="n" /></LineChart>`},
		{name: "profiler.jsx", markup: "mount number", source: app(`const [seen, set] = useState("")
			return <React.Profiler id="a" onRender={(id, phase, ms) => phase === "mount" && set(phase + " " + typeof ms)}>{seen}</React.Profiler>`)},
	})
}

// chart is a component with a line chart of the state rows, which holds parts.
func chart(body, parts string) string {
	return `import { LineChart, Line, XAxis, YAxis, Legend } from "recharts"
		import { useEffect, useState } from "react"
		export default function Demo() {
			const [rows, setRows] = useState([{ n: "a", v: 1 }, { n: "b", v: 2 }]), [text, show] = useState("")
			` + body + `
			return <div>{text}<LineChart width={400} height={200} data={rows}><Line dataKey="v" />` + parts + `</LineChart></div>
		}`
}

func TestATunedChartFollowsItsDataAndItsEvents(t *testing.T) {
	later := func(code string) string { return "useEffect(() => void setTimeout(() => {" + code + "}, 500), [])" }
	const click = `document.querySelector(".recharts-cartesian-axis-tick-label").dispatchEvent(new MouseEvent("click", { bubbles: true }))`
	expect(t, smoke.OK, smoke.Options{}, []expectation{
		{name: "data.jsx", markup: ">8000</tspan>", source: chart(later(`setRows([{ v: 5 }, { v: 7900 }])`), `<YAxis />`)},
		{name: "axis.jsx", markup: ">60</tspan>", source: chart(later(`show("60")`), `<YAxis domain={[0, Number(text || 2)]} />`)},
		{name: "portal.jsx", markup: "<div>tick a<", source: chart(later(click), `<XAxis dataKey="n" onClick={(tick) => show((old) => old + "tick " + tick.value)} />`)},
		{name: "keys.jsx", warning: `unique "key" prop`, source: chart("", `{[<XAxis />, <YAxis />]}`)},
		{name: "observer.jsx", markup: "title b", source: effect(`new MutationObserver(([record]) => show(record.attributeName + " " + ref.current.getAttributeNode("title").value))
			.observe(ref.current, { attributes: true }); ref.current.setAttribute("title", "b")`)},
	})
}

func TestPropsThatAChartGivesToTheArtifactStayFrozen(t *testing.T) {
	const meddler = "const Meddler = (props) => { props.x = 1; return null }"
	expect(t, smoke.Failed, smoke.Options{}, []expectation{
		{name: "function.jsx", phase: "render", line: 5, message: "TypeError", source: chart(meddler, `<Legend content={Meddler} />`)},
		{name: "element.jsx", phase: "render", line: 5, message: "TypeError", source: chart(meddler, `<XAxis tick={<Meddler />} />`)},
	})
}
