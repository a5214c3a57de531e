package e2e

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/parley/parley/internal/library"
)

func TestNamesAreReadAsPeopleTypeThem(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		o.start()
		o.stock(o.team(), "Café Noir", "notes.md", "R&D <eu>", "Ops", "ops")
		for typed, want := range map[string]string{
			"“café noir”": "Café Noir", "CAFE\u0301 NOIR": "Café Noir", "‘Café\u00a0Noir’": "Café Noir",
			"notes.md": "notes.md", "`Notes.MD`": "notes.md", "r&d <EU>": "R&D <eu>", "Ops": "Ops", "ops": "ops",
		} {
			has(t, o.slash(asker, o.channel, "context print "+typed), "Text of "+want+".")
			has(t, o.bang(asker, o.dm(asker), "Context PRINT "+typed), "Text of "+want+".")
		}
		has(t, o.slash(asker, o.channel, "context use OPS"), "could mean", "Ops", "ops")
		o.bang(librarian, o.channel, "context set „two words“ Their text.")
		equal(t, "the stored text", o.stored("two words"), "Their text.")
	})
}

func TestAContextKeepsItsTextExactly(t *testing.T) {
	const text = "Read notes.md & https://example.com/a?b=1&c=2, or mail help@example.com.\n\n" +
		"```go\nif a < b && c > d {\n\tx := \"&amp; &lt;\"\n}\n```\n  - *two* _spaces_ {{input}} “curly” @here\n> quoted <tag>"
	inEachOffice(t, func(t *testing.T, o office) {
		o.start()
		o.order("context set slashed " + text)
		o.bang(librarian, o.channel, "context set written\n"+text)
		o.openForm(librarian, o.channel, "context set formed").submit(text)
		for _, name := range []string{"slashed", "written", "formed"} {
			equal(t, name, o.stored(name), text)
		}
		o.order("context default written")
		has(t, o.system(o.channel), text)
		has(t, o.slash(asker, o.channel, "context print"), "if a < b && c > d {")
		lines(t, "pings", o.pings())
	})
}

// upload sets a context from a file, and returns what the admin is told.
func (o office) upload(name string, content []byte) string {
	o.t.Helper()
	dm := o.dm(librarian)
	before := len(o.replies(dm))
	o.finished(o.sayWithFile(librarian, dm, "!context set "+name, content))
	return strings.Join(texts(o.replies(dm)[before:]), "\n")
}

func TestAnAttachedFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const text = "Café “rules” 🙂\n\n\tindented\n"
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
		return encoded
	}
	inEachOffice(t, func(t *testing.T, o office) {
		o.start()
		for name, content := range map[string]string{
			"plain": text, "bom": "\ufeff" + text, "crlf": windows, "utf16le": utf16(unicode.LittleEndian), "utf16be": utf16(unicode.BigEndian),
		} {
			has(t, o.upload(name, []byte(content)), "Saved")
			equal(t, name, o.stored(name), text)
		}
		for content, reason := range map[string]string{"Caf\xe9": "UTF-8", "PK\x03\x04\x00\x00": "not a plain text file", "\ufeff \r\n": "is empty"} {
			has(t, o.upload("plain", []byte(content)), "Not saved", reason)
		}
		equal(t, "the text after the refusals", o.stored("plain"), text)
	})
}

func TestALargeContextWorksAndIsNeverCut(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		o.start()
		large := prose(100 << 10)
		has(t, o.upload("handbook", []byte(large)), "Saved", "version 1")
		o.order("context default handbook")
		equal(t, "the prompt has all of it", strings.Contains(o.system(o.channel), large), true)

		has(t, o.order("context edit handbook"), "would be cut", "attach it as a file")
		has(t, o.bang(librarian, o.channel, "context print handbook"), "as a file")
		files := o.filesFor(librarian)
		equal(t, "one file with all of it", len(files) == 1 && files[0] == large, true)

		has(t, o.upload("full", []byte(strings.Repeat("x", library.MaxTextBytes))), "Saved")
		has(t, o.upload("handbook", []byte(strings.Repeat("x", library.MaxTextBytes+1))), "at most 512 KiB")
		has(t, o.upload("handbook", []byte(strings.Repeat("x", 3*library.MaxTextBytes))), "at most 512 KiB")
		has(t, o.order("context set "+strings.Repeat("n", library.MaxNameLength+1)+" Keep this."), "at most 100 characters", "Keep this.")
		equal(t, "the text is as it was", o.stored("handbook") == large, true)
	})
}

func TestAChannelIsNamedByPickingItFromTheList(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		o.start()
		picked := o.people().linking(o.channel)
		o.order("context set payroll Ask in " + picked)
		equal(t, "the stored text", o.stored("payroll"), "Ask in "+picked)
		has(t, o.order("context audience payroll "+picked), "now is for", o.channel.channel)
		o.order("context audience payroll everyone")
		has(t, o.bang(librarian, o.dm(librarian), "context audience payroll "+picked), "now is for", o.channel.channel)
		o.order("context default payroll")
		has(t, o.system(o.channel), "Ask in ")
	})
}

func TestAVersionFromADirectMessageNamesItsAuthor(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		o.start()
		o.bang(librarian, o.dm(librarian), "context set lawyer Cite the clause.")
		has(t, o.order("context history lawyer"), "by librarian")
	})
}
