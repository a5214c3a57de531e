package console

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
)

// visit is one request, in the team that its URL names.
type visit struct {
	// Config is a copy, whose Operator acts for the visitor, in the team of the request.
	Config

	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context
	// inside is set for someone who has signed in, and unconfirmed if the store could not say.
	inside, unconfirmed bool
	// visitor is set for a person, and nil for the operator.
	visitor *access.Visitor
	// barred is set for a person whose sign-in did not let them in.
	barred *barrier
	// withheld is set once a channel is left out only because the platform did not answer.
	withheld atomic.Bool
	// problem is shown above the page, which then has this status.
	problem string
	status  int
}

// action answers a request, unless it returns an error.
type action func(*visit) error

// serve runs an action, and shows its error as a page.
func serve(config Config, act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Config: config, w: w, r: r, ctx: r.Context(), status: http.StatusOK}
		v.Operator.Actor = library.Actor{} // until a sign-in says otherwise
		identify(v)
		if err := orShow(act, showProblem)(v); err != nil {
			config.Logger.Error("console page failed", "error", err)
		}
	}
}

// orShow runs act and, if that fails, shows a page with the problem above it.
func orShow(act, page action) action {
	return func(v *visit) error {
		if err := act(v); err != nil {
			v.report(err)
			return page(v)
		}
		return nil
	}
}

func showProblem(v *visit) error {
	return render(v, "problem", "", http.StatusText(v.status), sentFields(v))
}

func (v *visit) field(name string) string { return v.r.Form.Get(name) }

// number is a field that holds a count or a position, or else the fallback.
func (v *visit) number(name string, fallback int) int {
	if n, err := strconv.ParseInt(v.field(name), 10, 32); err == nil && n >= 0 {
		return int(n)
	}
	return fallback
}

// report makes err the page's problem. What is not a refusal goes to the log alone.
func (v *visit) report(err error) {
	if refused, ok := refusal.From(err); ok {
		v.problem = refused.Message
		v.status = refused.Kind.HTTPStatus()
		return
	}
	ref := engine.NewRef()
	if v.ctx.Err() == nil {
		v.Logger.Error("console request failed", "ref", ref, "route", v.r.Pattern, "error", err)
	}
	v.problem = "Something went wrong. Parley's log has the cause (ref " + ref + ")."
	v.status = http.StatusInternalServerError
}

func notFound(*visit) error { return refusal.New(refusal.NotFound, "The console has no such page.") }

func (v *visit) redirect(to link) error {
	http.Redirect(v.w, v.r, string(to), http.StatusSeeOther)
	return nil
}

// finish leads to a page that shows one of the confirmations, unless err is set.
func (v *visit) finish(err error, to link, done string) error {
	if err != nil {
		return err
	}
	return v.redirect(to.With("done", done))
}

// confirmations are named in a URL, so that a link cannot put words on a page.
var confirmations = map[string]string{
	"saved":         "Saved. It applies from the next turn, wherever it is used.",
	"unchanged":     "Nothing had changed, so there is no new version.",
	"untouched":     "Nothing had changed.",
	"renamed":       "Renamed. Picks, defaults and locks follow it; default_context in the configuration goes by name.",
	"deleted":       "Deleted. Its versions are kept, and you can restore it below.",
	"restored":      "Restored as a new version.",
	"sign-in-ended": "The sign-in has ended, on every instance.",
	"removed":       "The session is deleted.",

	"restored-in-part": "Restored as a new version, without the files that were dropped to make room for newer ones. A rollback never widens an audience.",
	"check-added":      "The check is saved.",
	"check-removed":    "The check is removed.",
	"restored-limited": "Restored as a new version. Its audience stays, since a rollback never widens one.",

	"schedule-added":   "The schedule is added.",
	"schedule-removed": "The schedule is removed.",
	"schedule-resumed": "The schedule goes on with its next run, which checks its author's rights again.",
}

func (v *visit) attachment(name, mediaType string) {
	v.w.Header().Set("Content-Type", mediaType)
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

const (
	// maxFormBytes holds the largest text with every byte percent-encoded, and a long
	// trial chat.
	maxFormBytes = 8 << 20
	// maxSignInBytes is for the forms that anyone may send.
	maxSignInBytes = 64 << 10
	maxFormFields  = 1000
)

// readForm checks the size of the form and counts its fields before it decodes them.
func (v *visit) readForm(maxBytes int64) error {
	body, err := io.ReadAll(http.MaxBytesReader(v.w, v.r.Body, maxBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusal.New(refusal.TooLarge, "This form can have at most %s.", humanize.IBytes(uint64(maxBytes)))
	}
	if bytes.Count(body, []byte("&")) >= maxFormFields {
		return refusal.New(refusal.TooLarge, "A form can have at most %d fields.", maxFormFields)
	}
	v.r.Body = io.NopCloser(bytes.NewReader(body))
	if err != nil || v.r.ParseForm() != nil {
		return refusal.New(refusal.Invalid, "The address or the form is malformed.")
	}
	return nil
}

func (v *visit) lines(field string) string { return lineEnds.Replace(v.field(field)) }
