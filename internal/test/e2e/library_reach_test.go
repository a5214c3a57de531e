package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
)

const hrText = "Salaries are in the blue folder."

// hrFile returns a file named hr.md, alone in its folder.
func hrFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "hr.md")
	if err := os.WriteFile(path, []byte(hrText), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// cannotReachHR tries each way to the operator's context and pattern "hr".
func (o office) cannotReachHR(at place) {
	o.t.Helper()
	lacks(o.t, o.slash(librarian, at, "context list"), "hr", "Salaries")
	lacks(o.t, o.slash(librarian, at, "status"), "`hr`", `"hr"`)
	lacks(o.t, strings.Join(o.openMenu(librarian, at, "context use").search(""), " "), "hr")
	for _, line := range []string{"context print hr", "context use hr", "pattern print hr", "pattern run hr x"} {
		has(o.t, o.slash(librarian, at, line), "There is no")
	}
	asked := o.mention(at, "a question")
	lacks(o.t, o.request(asked).System(), hrText)
	lacks(o.t, strings.Join(texts(o.replies(asked.thread)), "\n"), "no longer exists")
}

func TestWhatTheOperatorSavesReachesASecondTeamOnlyWhenShared(t *testing.T) {
	w, d := onDiscord(t)
	o, file := newOffice(w), hrFile(t)
	o.base = append(o.base, "PARLEY_DEFAULT_CONTEXT=hr")
	has(t, o.reports("context", "set", "hr", file), "if Parley serves just one team", "--team global")
	d.addForeignServer() // is not served, so it is no second team
	alone := o.start()
	has(t, o.system(o.channel), hrText)
	alone.stop()

	second := d.AddGuild("", "second")
	elsewhere := place{channel: d.AddChannel(fakediscord.Channel{Guild: second, Name: "elsewhere"})}
	o.start("PARLEY_ACCESS_ADMINS=" + o.idOf(librarian))
	var saved string
	o.until("the team's name to be recorded", func() bool {
		saved = o.reports("pattern", "set", "hr", file)
		return strings.Contains(saved, "(Home)")
	})
	has(t, saved, "the team "+o.team()+" (Home), and no other", "--team global")
	o.cannotReachHR(elsewhere)
	o.cannotReachHR(o.dm(librarian))
	for _, line := range []string{"context lock hr", "context default hr", "context history hr"} {
		has(t, o.slash(librarian, elsewhere, line), "There is no")
	}
	has(t, o.slash(asker, elsewhere, "context print sre"), sreText)
	has(t, o.order("pattern print hr"), hrText)

	has(t, o.reports("context", "set", "--team", "global", "hr", file), "reaches every team")
	has(t, o.system(elsewhere), hrText)
	has(t, o.slash(asker, elsewhere, "pattern print hr"), "There is no")
}

func TestOfTeamsThatAreConnectedTogetherNoneIsFirst(t *testing.T) {
	viaSlack, viaDiscord := onBoth(t)
	slack, discord := newOffice(viaSlack), newOffice(viaDiscord)
	folder := filepath.Dir(hrFile(t))
	has(t, discord.reports("import", folder), "--team global")
	slack.attach(discord.start())
	discord.cannotReachHR(discord.channel)
	slack.cannotReachHR(slack.channel)
	has(t, discord.reports("import", folder), "you and no team")

	has(t, discord.reports("import", "--team", "global", folder), "1 updated", "every team")
	has(t, discord.order("context print hr"), hrText)
	has(t, slack.order("context print hr"), hrText)
}

func TestASilentTeamIsFirstThoughAnotherInstancesTeamSpeaksBeforeIt(t *testing.T) {
	t.Parallel()
	home := newWorld(t, openSlackSockets(t), onRedis)
	away, file := home.neighbour(), hrFile(t)
	home.start()
	reach := "the team " + newOffice(home).team() + " (Home), and no other"
	home.until("the team to be recorded", func() bool { return strings.Contains(home.reports("context", "set", "hr", file), reach) })
	away.start()
	has(t, away.slash(asker, away.channel, "context print hr"), "There is no")
	has(t, home.slash(asker, home.channel, "context print hr"), hrText)
	report, _ := away.operate(nil, "doctor")
	has(t, report, `the context "hr"`, reach, "--team global")
}
