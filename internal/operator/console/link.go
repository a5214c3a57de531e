package console

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/parley/parley/internal/library"
)

// link is the address of a page, with every name in it escaped.
type link string

// With adds a parameter, unless its value is empty.
func (l link) With(name, value string) link {
	if value == "" {
		return l
	}
	separator := "?"
	if strings.Contains(string(l), "?") {
		separator = "&"
	}
	return l + link(separator+name+"="+url.QueryEscape(value))
}

// WithNumber adds a parameter that is a number.
func (l link) WithNumber(name string, value int) link { return l.With(name, strconv.Itoa(value)) }

// scope makes links that stay within a team.
type scope struct{ Team string }

// Global reports whether no team is chosen.
func (s scope) Global() bool { return s.Team == library.Global }

// Link returns the page at these path segments.
func (s scope) Link(segments ...string) link {
	escaped := make([]string, len(segments))
	for i, segment := range segments {
		escaped[i] = url.PathEscape(segment)
	}
	return link(Root+strings.Join(escaped, "/")).With("team", s.Team)
}

// Session returns a session's page, or one below it. A program can give a session
// a name that no path can hold, such as "..", and that goes in the query.
func (s scope) Session(id string, below ...string) link {
	segment, query := id, ""
	if strings.Trim(id, "./") == "" {
		segment, query = "-", id
	}
	return s.Link(append([]string{"sessions", segment}, below...)...).With("id", query)
}

func (v *visit) link(segments ...string) link { return scope{v.Operator.Team}.Link(segments...) }

// scopes has each of the teams once, in order.
func scopes(teams []string) []scope {
	var each []scope
	for _, team := range slices.Compact(slices.Sorted(slices.Values(teams))) {
		each = append(each, scope{team})
	}
	return each
}
