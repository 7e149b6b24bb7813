package main

import (
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	sentence = "Sales by month, in thousands of kilos ok"
	// keyGap is a quick typist's.
	keyGap = 60 * time.Millisecond

	fieldBesideChart = `import { Bar, BarChart, XAxis, YAxis } from "recharts";
	export default function Dashboard() {
		const [title, setTitle] = useState("");
		const data = Array.from({ length: 12 }, (_, month) => ({ month, sum: (month + 1) * (title.length + 1) }));
		return <div>
			<input value={title} onChange={(event) => setTitle(event.target.value)} />
			<BarChart width={600} height={240} data={data}><XAxis dataKey="month" /><YAxis /><Bar dataKey="sum" /></BarChart>
			<p>{title}.</p>
		</div>;
	}`
)

// watchTyping has the page note when it was last typed in, and when it last changed.
const watchTyping = `const root = document.querySelector("#box > div").shadowRoot;
	Object.assign(window, { root, typed: 0, changed: performance.now() });
	root.addEventListener("input", (event) => (typed = event.timeStamp), true);
	new MutationObserver(() => (changed = performance.now())).observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
	root.querySelector("input").focus();
	return 0`

// untilStill gives the time from the last key to the last change, once the page shows a text and has been still for a second.
const untilStill = `for (const end = performance.now() + 60000; performance.now() < end; await new Promise((go) => setTimeout(go, 250))) {
		if (root.querySelector("p").textContent === %q && performance.now() - changed > 1000) return changed - typed;
	}
	throw new Error("the page never showed the text")`

// typeSentence times some lone keys, and then the wait after the last of a sentence's.
func typeSentence(tab *tab) (waits times, err error) {
	if _, err := tab.number(watchTyping); err != nil {
		return nil, err
	}
	text := ""
	// The first lets the chart settle.
	for _, keys := range []string{"", "x", "x", "x", sentence} {
		for _, key := range keys {
			time.Sleep(keyGap)
			if err := chromedp.Do(tab.ctx, chromedp.KeyEvent(string(key))); err != nil {
				return nil, err
			}
		}
		text += keys
		ms, err := tab.number(fmt.Sprintf(untilStill, text+"."))
		if err != nil {
			return nil, err
		}
		waits = append(waits, time.Duration(ms*float64(time.Millisecond)))
	}
	return waits[1:], nil
}

// measureLiveTyping runs under the default budgets.
func measureLiveTyping(r *rig) ([]row, error) {
	var redraws, lags times
	for range r.rounds(5) {
		tab, err := r.openTab(fieldBesideChart)
		if err != nil {
			return nil, err
		}
		waits, err := typeSentence(tab)
		if tab.close(); err != nil {
			return nil, err
		}
		redraws, lags = append(redraws, waits[:3]...), append(lags, waits[3])
	}
	return []row{{work: "The wait after 40 keys typed beside a live chart", ours: lags.figure(), beside: "one key's redraw", peer: redraws.figure(), atMost: 2}}, nil
}
