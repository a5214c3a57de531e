package console

import (
	"cmp"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// save shows the editor again, with the text as it was sent, whatever goes wrong.
func (s section) save(v *visit) error {
	name := cmp.Or(s.currentName(v), v.field("name"))
	p, err := s.stored(v, name)
	current := p.Draft
	p.IsNew = v.r.PathValue("name") == ""
	p.Draft = library.Draft{
		Kind: s.Kind, Name: name, ID: v.field("id"),
		Text: asStored(v.field("text"), current.Text), Description: asStored(v.field("description"), current.Description),
	}
	if p.Draft.ID != "" {
		p.Draft.Base = v.number("base", 0)
	}
	if err == nil || refusal.Is(err, refusal.NotFound) {
		err = p.store(v, current)
	}
	if err == nil {
		return nil
	}
	if refusal.Is(err, refusal.Conflict) && !p.IsNew {
		p.showConflict(v, current)
	}
	v.report(err)
	return p.show(v)
}

func (p editorPage) store(v *visit, current library.Draft) error {
	// An untouched global or built-in item needs no copy.
	if !p.IsNew && p.Draft == current {
		return v.finish(nil, v.link(p.Path, current.Name), "unchanged")
	}
	// Without a change, this is the second click of two, and the first one saved it.
	saved, err := v.Operator.SaveItem(v.ctx, p.Draft)
	if p.IsNew && refusal.Is(err, refusal.Conflict) {
		return refusal.New(refusal.Conflict, "Not saved: there is already a %s named %s.", p.Kind, text.Quote(p.Draft.Name))
	}
	return v.finish(err, v.link(p.Path, saved.Item.Name), "saved")
}

// showConflict makes the page show what is stored, and its form save over that. A field that
// the visitor left alone takes the stored value, so that saving again does not undo it.
func (p *editorPage) showConflict(v *visit, current library.Draft) {
	if current.ID == "" { // it is deleted, so the text can only become a new item
		p.IsNew = true
		p.Draft.ID = ""
		return
	}
	if current.Description != p.Draft.Description {
		p.RivalDescription = &current.Description
	}
	if base, found := p.baseVersion(v); found {
		if asStored(p.Draft.Description, base.Description) == base.Description {
			p.Draft.Description = current.Description
		}
		if asStored(p.Draft.Text, base.Text) == base.Text {
			p.Draft.Text = current.Text
		}
	}
	p.Draft.ID = current.ID
	p.Draft.Base = current.Base
	p.Rival = compare(current.Text, p.Draft.Text)
}

// baseVersion returns the version that the form started from, unless that item is deleted.
func (p editorPage) baseVersion(v *visit) (library.Version, bool) {
	shelf, err := v.Operator.Shelf(v.ctx)
	if err != nil {
		return library.Version{}, false
	}
	item, found := shelf.ByID(p.Kind, p.Draft.ID)
	if !found || item.Deleted {
		return library.Version{}, false
	}
	version, err := shelf.Version(v.ctx, item, p.Draft.Base)
	return version, err == nil
}
