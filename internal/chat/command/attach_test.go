package command_test

import (
	"strings"
	"testing"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/test/rig"
)

func TestFilesAreAttachedListedAndDetachedInChat(t *testing.T) {
	rig.Test(t, func(t *testing.T, r *rig.Rig) {
		d := desk{r, t}
		r.Start(new(rig.Screen).Readable, func(c *chat.Config) { c.Access.Admins = []string{admin.ID} })
		asAdmin := func(line string) string { return d.slash(admin, rig.Channel, line) }
		asAdmin("context set desk Help.")
		d.has(asAdmin("context attach desk"), "No file came with that", "`!context attach desk`")

		message := r.Compose(admin, rig.Channel, "@bot !context attach desk")
		message.Files = []adapters.File{{Name: "leave.md", URL: "25 days"}, {Name: "talk.mp3", URL: "x"}, {Name: "pay`<!here>.md", URL: "monthly"}}
		r.Deliver(message)
		r.Settle()
		shown := r.Chat.All()
		d.has(shown[len(shown)-1].Text, "now has 2 files, as version 2", "Added `leave.md`", "audio or video")

		d.has(d.slash(rig.Colleague, rig.Channel, "context print desk"), "It has 2 files", "`leave.md`, 7 B", "``pay`<!here>.md``")
		d.has(d.slash(rig.Colleague, rig.Channel, "context detach desk leave.md"), "Only an admin")
		d.has(asAdmin("context detach desk leaves.md"), "Did you mean")
		d.has(asAdmin("context detach desk <http://leave.md|leave.md>"), "now has 1 file", "context rollback desk 2")
		d.has(asAdmin("context history desk"), "adds", "removes")

		completion := platform.Call{Place: rig.Channel, Caller: rig.Colleague, Path: "context detach", Args: map[string]string{"name": "desk"}}
		d.has(strings.Join(r.Bot.Suggest(t.Context(), completion, "filename", 25), " "), "pay")
		asAdmin("context audience desk <#C9>")
		d.lacks(strings.Join(r.Bot.Suggest(t.Context(), completion, "filename", 25), " "), "pay")
		d.lacks(d.slash(rig.Colleague, rig.Channel, "context print desk"), "pay")

		d.has(asAdmin("context rollback desk 1"), "files went back too, so it has 0 files")
	})
}
