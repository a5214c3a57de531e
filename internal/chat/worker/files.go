package worker

import (
	"context"
	"slices"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/session"
)

// sharedFile is a platform's file, and the message of the request's input that gets it.
type sharedFile struct {
	file   adapters.File
	input  int
	quoted bool
	// earlier takes the place of input for a file that an earlier turn left pending, and
	// failures counts the tries at it.
	earlier  *earlierMessage
	failures int
}

// noteHeardFiles records that the thread is about to hold files that the turn has heard
// of, so that their deletion finds it.
func (b *requestBuilder) noteHeardFiles(ctx context.Context) error {
	var ids []string
	for _, message := range b.request.Input {
		for _, file := range message.Files {
			ids = append(ids, file.ID)
		}
	}
	return b.engine.Sessions.NoteFiles(ctx, b.request.At.Address, b.request.At.Place, ids)
}

// addFiles fetches files, since their links expire, and lists what it could not read as
// omissions. The model learns the names of those too. Files that earlier turns left pending
// come after the turn's own. It first waits for room in the engine's budget.
func (b *requestBuilder) addFiles(ctx context.Context, attempt *engine.Attempt, read document.ReadFunc) {
	b.omitFilesOfSubject()
	own := b.sharedFiles()
	for _, shared := range own {
		b.request.Input[shared.input].Files = nil
	}
	all := slices.Concat(own, b.pendingFiles(own))
	wanted := all[:min(len(all), document.MaxFiles)]
	excess := all[len(wanted):]
	b.omitExcessFiles(excess)
	hasRoom := true
	if incoming := mostBytes(wanted); incoming > 0 && attempt.ReserveFiles(ctx, &b.request, incoming) != nil {
		b.request.Omit("files-unread:"+b.request.Turn, "I had not read the files yet, so attach them again to ask about them.")
		hasRoom = false
	}
	source := fetcher{
		downloader: b.adapter.Downloader, read: read, log: b.log.With("ref", b.request.Turn),
		bytesLeft: document.MaxTotalBytes, scansLeft: document.MaxScannedPages,
	}
	var earlier []session.Message
	for _, shared := range wanted {
		var got fetched
		if hasRoom {
			got = source.fetch(ctx, shared.file)
		}
		files := b.account(shared, got)
		if shared.earlier == nil {
			b.attach(shared, files...)
		} else {
			earlier = append(earlier, shared.earlier.withOnlyFiles(files))
		}
	}
	for _, shared := range excess {
		if shared.earlier == nil {
			b.attach(shared, shared.pending(0))
		}
	}
	if b.request.Retry {
		b.request.Fetched = earlier
	} else {
		b.request.Input = slices.Concat(earlier, b.request.Input)
	}
}

// attach puts files into the input's message that shared them.
func (b *requestBuilder) attach(shared sharedFile, files ...session.File) {
	message := &b.request.Input[shared.input]
	for _, file := range files {
		file.Quoted = shared.quoted
		message.Files = append(message.Files, file)
	}
}

// sharedFiles lists the questions' own files first, with those of any message that they
// reply to, then those of the thread's first message, and then those of the other heard
// messages, the newest first.
func (b *requestBuilder) sharedFiles() (all []sharedFile) {
	add := func(id string, files []adapters.File, quoted bool) {
		at := slices.IndexFunc(b.request.Input, func(m session.Message) bool { return m.ID == id })
		if at < 0 {
			return
		}
		for _, file := range files {
			all = append(all, sharedFile{file: file, input: at, quoted: quoted})
		}
	}
	for _, e := range b.batch {
		add(e.ID, e.Message.Files, false)
		if to := e.Message.Quoted; to != nil && len(b.heardFiles[b.idOf(to.ID)]) == 0 {
			add(e.ID, to.Files, true)
		}
	}
	opening := b.openingID()
	add(opening, b.heardFiles[opening], false)
	for _, message := range slices.Backward(b.request.Input) {
		if message.ID != opening {
			add(message.ID, b.heardFiles[message.ID], false)
		}
	}
	return all
}

// openingID names the thread's first message. Not every thread has that message's ID as its own.
func (b *requestBuilder) openingID() string {
	if b.view.Length == 0 && len(b.request.Input) > 0 {
		return b.request.Input[0].ID
	}
	return b.idOf(b.request.At.Place.Thread)
}

// mostBytes is the most that fetching the files can bring in. A platform may leave a size
// out or get it wrong, so each file that will be fetched counts as the largest allowed.
func mostBytes(files []sharedFile) int {
	total := 0
	for _, shared := range files {
		limit, _ := document.Limit(shared.file.Name, shared.file.Type, int64(shared.file.Size)) // 0 if it is refused
		total += limit
	}
	return min(total, document.MaxTotalBytes)
}

// withoutFileContent returns a copy of a turn that does not keep its files in memory.
func withoutFileContent(turn session.Turn) session.Turn {
	turn.Messages = slices.Clone(turn.Messages)
	for i := range turn.Messages {
		files := slices.Clone(turn.Messages[i].Files)
		for j := range files {
			files[j].Content = nil
		}
		turn.Messages[i].Files = files
	}
	return turn
}
