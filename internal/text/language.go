package text

import "golang.org/x/text/language"

// LanguageCode returns the usual spelling of a typed code such as "pt-br". It is false
// for anything that names no language.
func LanguageCode(typed string) (code string, ok bool) {
	tag, err := language.Parse(typed)
	if err != nil || tag.IsRoot() {
		return "", false
	}
	return tag.String(), true
}
