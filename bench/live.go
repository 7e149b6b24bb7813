package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/live"
)

// unpaced lets a component be clicked without a pause.
var unpaced = live.Budgets{CPUShare: 1}

// clickButton is work that clicks the first button with that text.
func (r *rig) clickButton(c *live.Component, text string) func() error {
	button := c.Tree().Find(func(n *live.Node) bool { return n.Tag == "button" && n.TextContent() == text })
	return func() error {
		if button == nil {
			return fmt.Errorf("there is no button %q", text)
		}
		return c.Dispatch(r.ctx, live.Event{Type: "click", Target: button.ID})
	}
}

func measureLiveClick(r *rig) ([]row, error) {
	c, err := live.Mount(r.ctx, r.sup, live.Options{Budgets: unpaced, Source: `export default function Counter() {
		const [count, setCount] = useState(0);
		return <button onClick={() => setCount(count + 1)}>{count}</button>;
	}`})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	t, err := r.interleave(1000, r.clickButton(c, "0"))
	if err != nil {
		return nil, err
	}
	if got, want := c.HTML(), fmt.Sprintf("<button>%d</button>", len(t[0])+1); got != want {
		return nil, fmt.Errorf("got %s, want %s", got, want)
	}
	return []row{{work: "A live counter's click, to its checked delta", ours: t[0].figure(), beside: "the target", peer: duration(5 * time.Millisecond), atMost: 1}}, nil
}

// measureLiveDelta counts the bytes that a page is sent.
func measureLiveDelta(r *rig) ([]row, error) {
	page, closePage, err := r.openPage(live.HandlerOptions{
		Component: live.Options{Source: `export default ({ hot }) => <table><tbody>
			{Array.from({ length: 1000 }, (_, i) => <tr key={i}><td>{i}</td><td>{i === hot ? "changed" : ""}</td></tr>)}
		</tbody></table>`},
		OnMount: func(_ *http.Request, c *live.Component) {
			_ = c.SetProps(r.ctx, map[string]int{"hot": 500}) // a failure shows in the second message
		},
	})
	if err != nil {
		return nil, err
	}
	defer closePage()
	var sizes []figure
	for _, want := range []string{`"999"`, `"changed"`} {
		_, message, err := page.Read(r.ctx)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(string(message), want) {
			return nil, fmt.Errorf("the page got %.200s, want %s in it", message, want)
		}
		sizes = append(sizes, number(float64(len(message)), "bytes"))
	}
	return []row{{work: "Changing one live row of 1,000", ours: sizes[1], beside: "the first render", peer: sizes[0], atMost: 0.05}}, nil
}
