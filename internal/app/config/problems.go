package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/parley/parley/internal/text"
)

const maxProblemsShown = 50

// origin is a setting's name as the user spelt it, and where.
type origin struct {
	name  string
	place string
}

func (o origin) String() string {
	if o.name == "" {
		return o.place
	}
	return o.name + " (" + o.place + ")"
}

func lineOf(file string, line int) string { return fmt.Sprintf("%s:%d", file, line) }

// problems gathers everything that is wrong, so that one run shows it all.
// No message quotes a value, since a secret may sit in the wrong setting.
type problems []string

func (p *problems) addf(format string, args ...any) {
	*p = append(*p, fmt.Sprintf(format, args...))
}

func (p *problems) unknown(at origin, known []string) {
	if near := text.Nearest(at.name, known); len(near) > 0 {
		p.addf("%s: unknown setting; did you mean %s?", at, strings.Join(near, " or "))
		return
	}
	p.addf("%s: unknown setting; remove it, or find its name in docs/configuration.md", at)
}

func (p problems) err() error {
	switch len(p) {
	case 0:
		return nil
	case 1:
		return errors.New(p[0])
	}
	list := strings.Join(p[:min(len(p), maxProblemsShown)], "\n  ")
	if len(p) > maxProblemsShown {
		list += fmt.Sprintf("\n  and %d more", len(p)-maxProblemsShown)
	}
	return fmt.Errorf("%d problems in the configuration:\n  %s", len(p), list)
}
