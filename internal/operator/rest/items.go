package rest

import (
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/manage"
	"github.com/parley/parley/internal/text"
)

// A page of versions holds whole texts, so it is shorter than others.
const defaultVersions, maxVersions = 20, 100

var sources = map[library.Source]string{library.FromTeam: "team", library.FromGlobal: "global", library.FromStarters: "built-in"}

type (
	contextBody struct{ Name, Content string }
	patternBody struct{ Name, Description, Pattern string }

	itemListing struct {
		Name     string `json:"name"`
		Version  int    `json:"version"`
		Source   string `json:"source"`
		Summary  string `json:"summary"`
		Unshared bool   `json:"unshared,omitempty"`
	}
	versionBody struct {
		Version int            `json:"version"`
		Text    string         `json:"text"`
		Author  library.Author `json:"author"`
		At      time.Time      `json:"at,omitzero"`
	}
	strategyBody struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Prompt      string `json:"prompt"`
	}
	applyBody struct {
		Input     string            `json:"input"`
		Variables map[string]string `json:"variables"`
	}
)

// items serves the routes that contexts and patterns share.
type items struct{ kind library.Kind }

func (k items) routes() []route {
	root := " /" + string(k.kind) + "s"
	return []route{
		{"GET" + root, k.list},
		{"GET" + root + "/names", k.names},
		{"GET" + root + "/exists/{name}", k.exists},
		{"GET" + root + "/versions/{name}", k.versions},
		{"GET" + root + "/{name}", k.get},
		{"POST" + root + "/{name}", k.save},
		{"DELETE" + root + "/{name}", k.delete},
		{"PUT" + root + "/rename/{name}/{new}", k.rename},
	}
}

func (k items) list(c *call) error {
	limit, err := c.number("limit", defaultPage, manage.MaxPage)
	if err != nil {
		return err
	}
	shelf, err := c.Operator.Shelf(c.ctx)
	if err != nil {
		return err
	}
	listed, err := shelf.Summaries(c.ctx, k.kind)
	if err != nil {
		return err
	}
	body := page[itemListing]{Items: []itemListing{}}
	for _, item := range listed {
		if item.Name <= c.query.Get("after") || !strings.HasPrefix(item.Name, c.query.Get("prefix")) {
			continue
		}
		if len(body.Items) == limit {
			body.Next = body.Items[limit-1].Name
			break
		}
		body.Items = append(body.Items, itemListing{Name: item.Name, Version: item.Version, Source: sources[item.Source], Summary: item.Summary, Unshared: item.Unshared})
	}
	return reply(c, body, nil)
}

func (k items) names(c *call) error {
	names, err := c.Operator.ItemNames(c.ctx, k.kind)
	return reply(c, emptyIfNil(names), err)
}

func (k items) exists(c *call) error {
	exists, err := c.Operator.ItemExists(c.ctx, k.kind, c.name())
	return reply(c, exists, err)
}

func (k items) versions(c *call) error {
	limit, err := c.number("limit", defaultVersions, maxVersions)
	if err != nil {
		return err
	}
	after, err := c.number("after", 0, math.MaxInt32)
	if err != nil {
		return err
	}
	versions, err := c.Operator.Versions(c.ctx, k.kind, c.name(), after, limit)
	body := page[versionBody]{Items: []versionBody{}}
	for _, version := range versions {
		body.Items = append(body.Items, versionBody{Version: version.Number, Text: version.Text, Author: version.Author, At: version.At})
	}
	if len(versions) == limit && versions[limit-1].Number > 1 {
		body.Next = strconv.Itoa(versions[limit-1].Number)
	}
	return reply(c, body, err)
}

func (k items) get(c *call) error {
	entry, err := c.Operator.Item(c.ctx, k.kind, c.name())
	if k.kind == library.Context {
		return reply(c, contextBody{Name: entry.Name, Content: entry.Text}, err)
	}
	return reply(c, patternBody{Name: entry.Name, Description: entry.Description, Pattern: entry.Text}, err)
}

func (k items) save(c *call) error {
	body, err := c.body(maxBodyBytes)
	if err != nil {
		return err
	}
	decoded, err := text.Decode(body)
	if err != nil {
		return refusal.New(refusal.Invalid, "The body cannot be a %s: %s.", k.kind, err)
	}
	draft := library.Draft{Kind: k.kind, Name: c.name(), Text: decoded, Base: library.AnyBase, MayBeBlank: true, Share: locate.SaysGlobal(c.query.Get("team"))}
	saved, err := c.Operator.SaveItem(c.ctx, draft)
	if err != nil || c.Operator.Team != library.Global {
		return err
	}
	reach := saved.Shelf.Reach(saved.Item, c.Teams.Name)
	if saved.Item.Unshared {
		reach += "; save with ?team=global to share with every team"
	}
	// Fabric's reply has no body.
	c.w.Header().Set("Parley-Reach", reach)
	return nil
}

func (k items) delete(c *call) error { return c.Operator.DeleteItem(c.ctx, k.kind, c.name()) }

func (k items) rename(c *call) error {
	_, err := c.Operator.RenameItem(c.ctx, k.kind, c.name(), c.r.PathValue("new"), library.ExactCase)
	return err
}

// applyPattern takes variables from the query too. The body's win.
func (c *call) applyPattern() error {
	body, err := readJSON[applyBody](c)
	if err != nil {
		return err
	}
	variables := map[string]string{}
	for name := range c.query {
		variables[name] = c.query.Get(name)
	}
	maps.Copy(variables, body.Variables)
	entry, err := c.Operator.Apply(c.ctx, c.name(), body.Input, variables)
	return reply(c, patternBody{Name: entry.Name, Description: entry.Description, Pattern: entry.Text}, err)
}

func (c *call) listStrategies() error {
	names, err := c.Operator.ItemNames(c.ctx, library.Strategy)
	strategies := []strategyBody{}
	for _, name := range names {
		entry, err := c.Operator.Item(c.ctx, library.Strategy, name)
		if err != nil {
			return err
		}
		strategies = append(strategies, strategyBody{Name: name, Description: entry.Description, Prompt: entry.Text})
	}
	return reply(c, strategies, err)
}
