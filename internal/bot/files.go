package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/attachment"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/text"
)

const downloadTimeout = 30 * time.Second

// attach fetches files, since their links expire, and says which it could not read.
// The model learns the names of those too. The questions' own files come first, with
// those of any message that they reply to, and then those of the thread's first
// message, if this turn has heard it.
func (j *job) attach(ctx context.Context, request *engine.Request, opening []adapters.File) {
	count, room := 0, attachment.MaxTotalBytes
	attachTo := func(id string, own, quoted []adapters.File) {
		files := slices.Concat(own, quoted)
		at := slices.IndexFunc(request.Input, func(m session.Message) bool { return m.ID == id })
		if at < 0 || len(files) == 0 {
			return
		}
		request.Input[at].Files = nil
		for i, file := range files {
			if count++; count > attachment.MaxFiles {
				continue
			}
			read, problem := j.fetch(ctx, file, room)
			if problem != "" {
				read = session.File{Name: file.Name}
				addNotice(request, "I skipped "+text.Quote(file.Name)+": "+problem)
			}
			read.Quoted = i >= len(own)
			room -= len(read.Content)
			request.Input[at].Files = append(request.Input[at].Files, read)
		}
	}
	for _, e := range j.batch {
		var quoted []adapters.File
		if to := e.Message.Quoted; to != nil && (to.ID != j.at.Place.Thread || len(opening) == 0) {
			quoted = to.Files
		}
		attachTo(e.id, e.Message.Files, quoted)
	}
	attachTo(locate.MessageID(j.name, j.at.Place, j.at.Place.Thread), opening, nil)
	if count > attachment.MaxFiles {
		addNotice(request, fmt.Sprintf("I read only the first %d of %d files.", attachment.MaxFiles, count))
	}
}

func (j *job) fetch(ctx context.Context, file adapters.File, room int) (read session.File, problem string) {
	downloader, ok := j.adapter.(platform.Downloader)
	switch {
	case !ok:
		return read, "I cannot fetch files here."
	case file.Size > attachment.MaxImageBytes:
		return read, fmt.Sprintf("it is over the limit of %d MiB.", attachment.MaxImageBytes>>20)
	case file.Size > room || room <= 0:
		return read, fmt.Sprintf("the files together are over the limit of %d MiB.", attachment.MaxTotalBytes>>20)
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	content, err := downloader.Download(ctx, file, min(attachment.MaxImageBytes, room))
	if refused, ok := errors.AsType[*adapters.RefusedError](err); ok {
		return read, refused.Reason
	} else if err != nil {
		j.log.Warn("could not download", "ref", j.reply.ref, "error", err)
		return read, "the download failed. Try attaching it again."
	}
	if read, err = attachment.Read(file.Name, content); err != nil {
		return read, err.Error() + "."
	}
	return read, ""
}
