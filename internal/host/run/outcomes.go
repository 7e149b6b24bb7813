package run

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

func notRun(reason cell.Reason, message string) cell.Outcome {
	return cell.Outcome{Type: cell.Killed, Reason: reason, Message: message, Exit: &cell.Exit{Signal: "SIGKILL"}}
}

func awaiting(call cell.Call) cell.Outcome {
	return cell.Outcome{
		Type: cell.Parked, Reason: cell.WaitingApproval, Call: &call,
		Message: fmt.Sprintf("The call to %q needs a person's approval, and has not been sent. The cell goes on once it is approved or denied.", call.Flow),
	}
}

// afterKill adds to a killed outcome what the next cell will find, and makes it so.
func (r *Run) afterKill(o cell.Outcome, sent []cell.SentCall) cell.Outcome {
	o.Sent = sent
	over := r.stored == nil && (r.checkOpen() != nil || r.life.Err() != nil)
	switch {
	case over:
	case r.lost():
		r.memory.Reset()
		r.bindings, r.backlog = []cell.Binding{}, backlog{}
		o.Realm = cell.RealmLost
		o.Message += " The realm is lost, because no copy of it could be kept: the next cell starts with an empty one."
	default:
		o.Realm = cell.RealmRestored
		// The jail's advice is for jobs that end with their worker.
		o.Message = strings.Replace(o.Message, ": start a new run.", ".", 1) +
			" The next cell gets a new worker, with the realm as it stood before this frame."
	}
	if len(sent) > 0 {
		o.Message += " These calls were already sent, and their effects stand: " + listCalls(sent) + "."
	}
	return o
}

func listCalls(sent []cell.SentCall) string {
	const most = 20
	var names []string
	if len(sent) > most {
		names, sent = []string{fmt.Sprintf("%d earlier ones", len(sent)-most)}, sent[len(sent)-most:]
	}
	for _, call := range sent {
		state := ""
		if !call.Answered {
			state = ", with no result"
		}
		names = append(names, fmt.Sprintf("%s (call %d%s)", call.Flow, call.Index, state))
	}
	return strings.Join(names, ", ")
}

func unknownEffect(flow string) *cell.Failure {
	return &cell.Failure{
		Code:    cell.FlowFailed,
		Message: fmt.Sprintf("The call to %q was sent, but the run was interrupted before its result was recorded, so its effect is unknown.", flow),
		Hint:    "It was not sent again, because the flow is not idempotent. Check whether it took effect before you repeat it.",
	}
}

func denied(flow string) *cell.Failure {
	return &cell.Failure{
		Code:    cell.CapabilityRefused,
		Message: fmt.Sprintf("The call to %q was denied, and was not sent.", flow),
		Hint:    "Do without it, or ask what would be approved.",
	}
}

// A difference is the first place at which a replay left the record.
type difference struct {
	frame *journal.Frame
	what  string
}

func differs(frame *journal.Frame, format string, args ...any) error {
	return &difference{frame, fmt.Sprintf(format, args...)}
}

func (d *difference) Error() string {
	place := fmt.Sprint("frame ", d.frame.Index)
	if name := d.frame.Cell.Name; name != "" {
		place += " (" + name + ")"
	}
	return place + " differs from its record: " + d.what
}

// explain names the run in an error that its record can't be followed.
func (r *Run) explain(err error) error {
	if errors.As(err, new(*difference)) || errors.Is(err, store.ErrSecret) {
		return fmt.Errorf("run %q: %w: %s; the record is unchanged", r.id, ErrReplay, r.secrets.Text(err.Error()))
	}
	return err
}
