package session

import "crypto/rand"

// storedHead is a session's head as it is stored.
type storedHead struct {
	Head
	// Edition is apart from Head, so that no caller can bring back an old one. Format 1 has none.
	Edition edition `json:"edition,omitzero"`
}

// edition tells a reader that the turns which it has cached are still the stored ones.
type edition struct {
	// ID is random. It stays while turns are only added, or replaced as the last of their thread.
	ID string `json:"id"`
	// Version is the one that the head was written for. A restore or a program's Save writes a
	// whole session, with its old head and any turns, and so leaves the session at another.
	Version int64 `json:"version"`
}

// idAt returns the ID if it holds for a session of this version, and otherwise "".
func (e edition) idAt(version int64) string {
	if e.Version != version {
		return ""
	}
	return e.ID
}

// nextEdition returns the edition that the edit's commit leaves.
func (e *Edit) nextEdition() edition {
	// A session that is deleted and then restored is at the first version again, so that has none.
	if e.Version == 0 {
		return edition{}
	}
	next := edition{ID: e.edition, Version: e.Version + 1}
	if next.ID == "" || e.changesEarlierTurns() {
		next.ID = rand.Text()[:16]
	}
	return next
}

func (e *Edit) changesEarlierTurns() bool {
	for position := range e.Replace {
		if position != e.Length-1 {
			return true
		}
	}
	return e.ClearSession || e.ClearThread || len(e.Others) > 0
}
