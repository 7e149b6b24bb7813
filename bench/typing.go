package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/live"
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

// A typist sends what the page would.
type typist struct {
	*rig
	page       *websocket.Conn
	field, seq int
	text       string
}

type typedReply struct {
	Set     []wire.Element
	Stopped string
}

func (t *typist) press(key string) error {
	before := t.text
	t.text += key
	for _, kind := range []string{"keydown", "input", "keyup"} {
		t.seq++
		event := map[string]any{"type": kind, "target": t.field, "seq": t.seq, "key": key}
		if kind == "input" {
			event["before"], event["value"] = before, t.text
		}
		if err := wsjson.Write(t.ctx, t.page, event); err != nil {
			return err
		}
	}
	return nil
}

// await reads until the page shows text.
func (t *typist) await(text string) error {
	for {
		var m typedReply
		if err := wsjson.Read(t.ctx, t.page, &m); err != nil {
			return err
		} else if m.Stopped != "" {
			return fmt.Errorf("the component stopped: %s", m.Stopped)
		}
		shown := false
		for _, e := range m.Set {
			if e.Tag == "input" {
				t.field = int(e.ID)
			}
			shown = shown || e.Tag == "p" && e.Kids[0].Text == text+"."
		}
		if shown {
			return nil
		}
	}
}

// typeSentence times some lone keys, and then the wait after the last of a sentence's.
func (t *typist) typeSentence() (redraws times, lag time.Duration, err error) {
	if err := t.await(""); err != nil {
		return nil, 0, err
	}
	for range 3 {
		time.Sleep(time.Second) // the chart settles
		began := time.Now()
		if err := cmp.Or(t.press("x"), t.await(t.text)); err != nil {
			return nil, 0, err
		}
		redraws = append(redraws, time.Since(began))
	}
	shown := make(chan error, 1)
	reader, want := *t, t.text+sentence
	go func() { shown <- reader.await(want) }()
	for _, key := range strings.Split(sentence, "") {
		time.Sleep(keyGap)
		if err := t.press(key); err != nil {
			return nil, 0, err
		}
	}
	last := time.Now()
	err = <-shown
	return redraws, time.Since(last), err
}

// measureLiveTyping runs under the default budgets.
func measureLiveTyping(r *rig) ([]row, error) {
	var redraws, lags times
	for range r.rounds(5) {
		page, closePage, err := r.openPage(live.HandlerOptions{Component: live.Options{Source: fieldBesideChart}})
		if err != nil {
			return nil, err
		}
		lone, lag, err := (&typist{rig: r, page: page}).typeSentence()
		closePage()
		if err != nil {
			return nil, err
		}
		redraws, lags = append(redraws, lone...), append(lags, lag)
	}
	return []row{{work: "The wait after 40 keys typed beside a live chart", ours: lags.figure(), beside: "one key's redraw", peer: redraws.figure(), atMost: 2}}, nil
}
