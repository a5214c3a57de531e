package names

import "github.com/parley/parley/internal/usage"

// AddHolder asks for what Known.Holder needs.
func (w *Wanted) AddHolder(holder usage.Holder) {
	if holder.Kind == usage.ByUser {
		w.People = append(w.People, holder.ID)
	}
	if holder.Kind == usage.ByChannel {
		w.Channels = append(w.Channels, holder.ID)
	}
}

// Holder says whose a budget is, to an admin of its team. A channel is named only with mayRead.
func (k Known) Holder(holder usage.Holder, mayRead bool) string {
	switch {
	case holder.Kind == usage.ByUser:
		return k.Person(holder.ID)
	case holder.Kind == usage.ByChannel && mayRead:
		return k.Place(holder.ID)
	case holder.Kind == usage.ByChannel:
		return "A private place"
	case holder.Kind == usage.ByContext:
		return "The context " + holder.Name
	}
	return "The whole team"
}
