package console

// typedFields are those that people write in, with their labels.
var typedFields = []sentField{
	{Name: "name", Label: "Name"}, {Name: "to", Label: "New name"}, {Name: "text", Label: "Text"}, {Name: "description", Label: "Description"},
	{Name: "tools", Label: "Tools"}, {Name: "audience", Label: "Audience"}, {Name: "when", Label: "When"},
	{Name: "question", Label: "Question"}, {Name: "must", Label: "Must hold"}, {Name: "must_not", Label: "Must not hold"}, {Name: "judge", Label: "To judge by"},
}

type sentField struct{ Name, Label, Value string }

// sentFields returns what was typed into a form whose own page can no longer be shown.
func sentFields(v *visit) (sent []sentField) {
	for _, field := range typedFields {
		field.Value = v.r.PostForm.Get(field.Name)
		if field.Value != "" && v.inside {
			sent = append(sent, field)
		}
	}
	return sent
}
