package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
)

const (
	maxOptions = 100
	// maxOptionValue is Slack's limit, in characters.
	maxOptionValue = 150
	// maxAck leaves room for the envelope: a socket drops an acknowledgement of 20 KiB.
	maxAck = 19 << 10
	// maxOutcomeSections is what fits in an acknowledgement.
	maxOutcomeSections = 2

	slowNote = "This is taking a while. Leave it open, and the outcome will show here."
)

// filledView is a modal as Slack sends it back, less its blocks. What a person types
// in one is neither escaped nor linked.
type filledView struct {
	ID       string                   `json:"id"`
	Title    slackapi.TextBlockObject `json:"title"`
	Metadata string                   `json:"private_metadata"`
	State    slackapi.ViewState       `json:"state"`
}

func (v *filledView) field(id string) string {
	field := v.State.Values[id][fieldAction]
	if len(field.SelectedOptions) > 0 {
		return field.SelectedOptions[0].Value
	}
	return cmp.Or(field.Value, field.SelectedOption.Value)
}

// modalCall is false for a modal that is not one of the bot's.
func (i *interaction) modalCall() (platform.Call, modalMetadata, bool) {
	var about modalMetadata
	if json.Unmarshal([]byte(i.View.Metadata), &about) != nil || about.Path == "" {
		return platform.Call{}, about, false
	}
	return platform.Call{
		Place: about.Place, Caller: i.caller(), Name: about.Command, Path: about.Path, FormState: about.State,
		Args: map[string]string{},
	}, about, true
}

// options is never nil: Slack takes a reply without the list for a failure.
func (d *dispatcher) options(ctx context.Context, in *interaction) []*slackapi.OptionBlockObject {
	options := []*slackapi.OptionBlockObject{}
	call, about, ok := in.modalCall()
	if !ok || d.inbox.Commander == nil {
		return options
	}
	ctx, cancel := context.WithTimeout(ctx, d.adapter.timing.receive)
	defer cancel()
	call.Args[about.Choice] = in.Search
	size := 0
	for _, value := range d.inbox.Commander.Suggest(ctx, call, about.Choice, maxOptions) {
		if len([]rune(value)) > maxOptionValue {
			continue
		}
		option := slackapi.NewOptionBlockObject(value, plainText(value, labelLimit), nil)
		encoded, _ := json.Marshal(option) // it holds only strings
		size += len(encoded) + 1
		if size > maxAck {
			break
		}
		options = append(options, option)
	}
	return options
}

// handleSubmission acknowledges with the outcome, because any other acknowledgement
// closes the modal and loses what was typed. If the command is too slow for that,
// an error holds the modal open, and the outcome replaces it later.
func (d *dispatcher) handleSubmission(ctx context.Context, in *payload, ack ackFunc) {
	call, about, ok := in.modalCall()
	if !ok {
		ack(nil)
		return
	}
	call.ID = in.TriggerID
	call.FormLimit = formLimit
	first := nameField
	switch {
	case about.Comment:
		first = platform.CommentField
		call.Args[platform.SendAlongField] = in.View.field(platform.SendAlongField)
	case about.Choice != "":
		first = choiceField
		call.Args[about.Choice] = in.View.field(choiceField)
	default:
		call.Args[nameField] = in.View.field(nameField)
	}
	if text := in.View.field(textField); text != "" {
		call.Args[textField] = text
	}
	holdOpen := func(note string) { ack(&ackBody{Action: "errors", Errors: map[string]string{first: note}}) }
	if refusal := d.reserve(); refusal != "" {
		holdOpen(refusal)
		return
	}

	inTime, late := make(chan *slackapi.ModalViewRequest), make(chan struct{})
	d.spawn(func() {
		response := d.run(ctx, call, "")
		view, shown := d.adapter.outcome(call, in.View.Title.Text, response)
		select {
		case inTime <- view:
		case <-late:
			view = cmp.Or(view, modal(in.View.Title.Text, "Close", sections([]string{"Done."})))
			if _, err := d.adapter.api.UpdateViewContext(ctx, *view, "", "", in.View.ID); err != nil {
				d.adapter.log.Warn("cannot update a modal", "channel", call.Place.Channel, "error", translate("views.update", err))
				shown = false
			}
		}
		if !shown {
			d.adapter.show(ctx, call, origin{}, response)
		}
	})
	select {
	case view := <-inTime:
		if view == nil {
			ack(nil)
		} else {
			ack(&ackBody{Action: "update", View: view})
		}
	case <-time.After(d.adapter.timing.receive):
		holdOpen(slowNote)
		close(late)
	}
}

// outcome is what a modal turns into. Unlike a private note, that shows where the
// bot is not a member. It is nil if there is nothing to show, or too much.
func (a *adapter) outcome(call platform.Call, title string, response platform.Response) (view *slackapi.ModalViewRequest, shown bool) {
	if view := modalFor(call, response); view != nil {
		return view, true
	}
	text := response.Text
	if typed := call.Args[textField]; text != "" && typed != "" && call.Path == patternPath {
		text += "\n\nYou wrote:\n\n" + markdown.Fence(typed)
	}
	pieces := markdown.Slack(text, sectionLimit)
	if len(pieces) == 0 || len(pieces) > maxOutcomeSections || response.Document != nil {
		return nil, false
	}
	return modal(title, "Close", sections(pieces)), true
}
