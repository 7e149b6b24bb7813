package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
)

// stuckTime is far longer than anything here should take.
const stuckTime = 2 * time.Minute

type request struct{ method, path, body, key string }

// answer has no status if none came whole.
type answer struct {
	status int
	body   []byte
}

func send(ctx context.Context, url string, r request) answer {
	out, err := http.NewRequestWithContext(ctx, r.method, url+r.path, strings.NewReader(r.body))
	if err != nil {
		panic(err) // the URL is our own
	}
	if out.Header.Set("Authorization", "Bearer "+token); r.key != "" {
		out.Header.Set("Idempotency-Key", r.key)
	}
	response, err := http.DefaultClient.Do(out)
	if err != nil {
		return answer{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{}
	}
	return answer{response.StatusCode, body}
}

func retryable(a answer) bool {
	return a.status == 0 || a.status == http.StatusBadGateway || a.status == http.StatusServiceUnavailable
}

// client plays one run after another, by the rules of docs/service.md.
type client struct {
	*fleet
	name   string
	random *rand.Rand
}

func (c *client) work(ctx context.Context, enough <-chan struct{}) {
	for n := 0; ctx.Err() == nil && !closed(enough); n++ {
		name := fmt.Sprint(c.name, "r", n)
		if err := c.play(ctx, name, enough); err != nil && ctx.Err() == nil {
			c.wrong(wrongAnswer, "%s: %v", name, err)
		}
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

var errConflict = errors.New("conflict")

// insist sends a request until it is answered. It leaves an attempt that is slow, which a paused host may still come to.
func (c *client) insist(ctx context.Context, r request, into any) error {
	for began, patience := time.Now(), c.Lease/2; time.Since(began) < stuckTime && ctx.Err() == nil; patience += c.Lease / 2 {
		attempt, cancel := context.WithTimeout(ctx, patience)
		a := send(attempt, c.front, r)
		cancel()
		switch {
		case retryable(a):
			c.count("requests sent again")
			time.Sleep(10 * time.Millisecond)
		case a.status == http.StatusConflict:
			return fmt.Errorf("%s %s: %w: %s", r.method, r.path, errConflict, a.body)
		case r.method == http.MethodDelete && (a.status == http.StatusNoContent || a.status == http.StatusNotFound):
			return nil
		case a.status >= http.StatusMultipleChoices:
			return fmt.Errorf("%s %s: %d %s", r.method, r.path, a.status, a.body)
		default:
			return json.Unmarshal(a.body, into)
		}
	}
	return fmt.Errorf("%s %s was never answered", r.method, r.path)
}

// source is a cell that counts itself in the realm and in a file. It has effects through the service and through its client.
const source = `globalThis.count ??= 0; count++;
{
  const fs = require("fs"), sure = [];
  const effect = (name, call) => call(%[1]q + name).then(() => sure.push(%[1]q + name), () => {});
  const post = name => tools.fetch({url: %[2]q + "/" + name, method: "POST"});
  fs.appendFileSync("count", "x");
  await effect("a", post);
  await effect("b", tools.%[3]s);
  await effect("c", post);
  await effect("d", post);
  ctx.done({count, file: fs.statSync("count").size, sure});
}`

func (c *client) play(ctx context.Context, name string, enough <-chan struct{}) error {
	var run runs.View
	if err := c.insist(ctx, request{"POST", "/v1/runs", `{"durable":true,"flows":{"ask":{},"pay":{"approval":true}}}`, name}, &run); err != nil {
		return err
	}
	path := "/v1/runs/" + run.ID
	var acknowledged []string
	// Some runs get far enough for a snapshot.
	for n := range 1 + c.random.IntN(48) {
		flow := []string{"ask", "ask", "ask", "ask", "ask", "pay"}[c.random.IntN(6)]
		frame, err := c.frame(ctx, path, n, fmt.Sprintf(source, fmt.Sprint(name, "f", n), c.site, flow))
		if err != nil {
			return err
		}
		var value struct {
			Count, File int
			Sure        []string
		}
		if json.Unmarshal(frame.Outcome.Value, &value) != nil {
			return fmt.Errorf("%s, frame %d: %+v", path, n, frame.Outcome)
		} else if frame.Index != n || value.Count != n+1 || value.File != n+1 {
			c.wrong(lostFrame, "cell %d of %s ran as frame %d, and counted %s", n, path, frame.Index, frame.Outcome.Value)
			return nil
		}
		for _, effect := range value.Sure {
			if !c.happened(effect) {
				return fmt.Errorf("the cell was told that %s had happened", effect)
			}
		}
		if c.count("frames acknowledged"); len(value.Sure) < 4 {
			c.count("frames that were told of an unknown effect")
		}
		acknowledged = append(acknowledged, string(frame.Outcome.Value))
		select {
		case <-c.progress:
		default:
		}
		if closed(enough) {
			break
		}
	}
	var record cell.Record
	if err := c.insist(ctx, request{method: "GET", path: path + "/frames"}, &record); err != nil {
		return err
	}
	for n, value := range acknowledged {
		if len(record.Frames) != len(acknowledged) || record.Frames[n].Outcome == nil || string(record.Frames[n].Outcome.Value) != value {
			c.wrong(lostFrame, "frame %d of %s was %s, and is not among the %d on record", n, path, value, len(record.Frames))
		}
	}
	c.count("runs")
	return c.insist(ctx, request{method: "DELETE", path: path}, nil)
}

// frame takes a cell to its end.
func (c *client) frame(ctx context.Context, path string, n int, source string) (*cell.Frame, error) {
	body, _ := json.Marshal(map[string]string{"source": source})
	first := request{"POST", path + "/cells", string(body), fmt.Sprint(n)}
	wait := request{method: "POST", path: path + "/wait"}
	carriedOut := map[string]bool{}
	for next, turns := first, 0; turns < 100; turns++ {
		var run runs.View
		err := c.insist(ctx, next, &run)
		switch {
		case errors.Is(err, errConflict) && turns < 50:
			if next != first { // which met an attempt that had been left
				next = wait
			}
		case err != nil:
			return nil, err
		case run.State == runs.Idle && run.Frame != nil:
			return run.Frame, nil
		case run.State == runs.Approval:
			next = request{method: "POST", path: path + "/approval", body: fmt.Sprintf(`{"approve":true,"key":%q}`, run.Frame.Outcome.Call.Key)}
		case run.State == runs.Calling:
			call := run.Calls[0]
			if !carriedOut[call.Key] {
				carriedOut[call.Key] = true
				c.effect(strings.Trim(string(call.Input), `"`))
			}
			next = request{method: "POST", path: path + "/results", body: fmt.Sprintf(`{"results":[{"key":%q,"value":1}]}`, call.Key)}
		default:
			next = wait
		}
	}
	return nil, fmt.Errorf("frame %d of %s does not end", n, path)
}
