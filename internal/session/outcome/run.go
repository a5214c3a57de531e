package outcome

// The outcomes that only the entry which starts a scheduled run has.
const (
	// RunStarted says that the run is queued as a question, which has an outcome of its own.
	RunStarted = "run started"
	RunSkipped = "run skipped"
)
