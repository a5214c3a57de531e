package command

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// endMarks close a sentence, so people and phones put them after a command too.
const endMarks = ".!?…。"

// syntax serves to read a line without running it.
var syntax = table(Table())

// Line returns the command in a chat message, if the message is one. A "!" that
// is only punctuation, as in "!!! it is down" or "! really", makes no command.
func Line(message string) (line string, ok bool) {
	message = strings.TrimSpace(message)
	// A command that was copied from the help comes as code.
	if code, isCode := strings.CutPrefix(message, "`!"); isCode && strings.HasSuffix(code, "`") && strings.Count(code, "`") == 1 {
		line = strings.TrimSuffix(code, "`")
		return line, isKnown(line)
	}
	line, ok = strings.CutPrefix(message, "!")
	if !ok {
		return "", false
	}
	if first, _ := utf8.DecodeRuneInString(line); unicode.IsLetter(first) {
		return line, true
	}
	return line, isKnown(line) // phones put a space after "!"
}

// isKnown reports whether a line starts with the name of a command.
func isKnown(line string) bool {
	group, _ := cutKeyword(line)
	return len(syntax.verbsOf(group)) > 0
}

// parse finds the command that a line names, and its arguments by name.
func (t table) parse(request Request) (Spec, map[string]string, error) {
	prefix := request.Prefix
	spec, rest, err := t.lookUp(request.Line, prefix)
	if err != nil {
		return spec, nil, err
	}
	args := map[string]string{}
	for i, arg := range spec.Args {
		var value string
		switch {
		case request.FormState != "" && arg.Text:
			value = trimText("\n" + request.Args[arg.Name]) // a form's text starts its own line
		case request.Args != nil && arg.Text:
			value = trimText(request.Args[arg.Name])
		case request.Args != nil:
			value = wholePhrase(request.Args[arg.Name])
		case arg.Text:
			value = trimText(rest)
			rest = ""
		case arg.cut != nil && strings.TrimSpace(rest) != "":
			if value, rest, err = arg.cut(rest); err != nil {
				return spec, args, err
			}
		case i == len(spec.Args)-1:
			value = wholePhrase(withoutFiller(rest, arg.Filler))
			rest = ""
		default:
			value, rest = cutPhrase(rest)
		}
		if value == "" && !arg.Optional && !arg.Menu {
			return spec, args, refusal.New(refusal.Invalid, "%s is missing. Type: %s%s", strings.ToUpper(arg.Name), prefix, spec.Usage())
		}
		args[arg.Name] = value
	}
	// "session reset all" must not pass for a reset.
	if strings.TrimRight(strings.TrimSpace(rest), endMarks) != "" {
		return spec, nil, refusal.New(refusal.Invalid, "Nothing was done: %s%s takes nothing after it.", prefix, spec.Usage())
	}
	if spec.irreversible && strings.Contains(request.Line, "?") {
		return spec, nil, refusal.New(refusal.Invalid, "Nothing was done. If you mean it, type %s%s without the question mark.", prefix, spec.Path)
	}
	return spec, args, nil
}

func (t table) lookUp(line, prefix string) (spec Spec, rest string, err error) {
	group, rest := cutKeyword(line)
	group = cmp.Or(strings.TrimPrefix(group, "!"), "help")
	specs := t.verbsOf(group)
	if len(specs) == 0 {
		return spec, "", t.refuseUnknown(group, line, prefix)
	}
	if specs[0].Path == group {
		return specs[0], rest, nil
	}
	verb, rest := cutKeyword(rest)
	verb = strings.TrimRight(verb, ",;") // as in "feedback down, that is out of date"
	var verbs []string
	for _, known := range specs {
		if known.Path == group+" "+verb {
			return known, rest, nil
		}
		verbs = append(verbs, strings.TrimPrefix(known.Path, group+" "))
	}
	if meant, ok := guessVerb(verb, verbs); ok {
		return spec, "", refusal.New(refusal.Invalid, "Nothing was done. Did you mean %s?", text.Quote(prefix+group+" "+meant))
	}
	return spec, "", refusal.New(refusal.Invalid, "After %s%s comes %s.", prefix, group, text.Either(verbs))
}

// verbsOf returns the commands whose first word is group.
func (t table) verbsOf(group string) []Spec {
	var specs []Spec
	for _, spec := range t {
		if first, _ := cutWord(spec.Path); first == group {
			specs = append(specs, spec)
		}
	}
	return specs
}

// cutKeyword takes a word of a command's name, however it is cased and punctuated.
func cutKeyword(s string) (keyword, rest string) {
	word, rest := cutWord(s)
	return strings.ToLower(strings.TrimRight(word, endMarks+":")), rest
}

// withoutFiller drops a word that only leads up to an argument.
func withoutFiller(s, filler string) string {
	if word, rest := cutWord(s); strings.EqualFold(word, filler) && strings.TrimSpace(rest) != "" {
		return rest
	}
	return s
}
