package slack

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

var errForeignUpload = errors.New("slack upload: the address is on neither Slack's hosts nor that of SLACK_API_URL")

// upload shares a file in a place, and returns its ID.
func (w *webAPI) upload(ctx context.Context, place adapters.Place, name, content string) (string, error) {
	slot, err := w.api.GetUploadURLExternalContext(ctx, slackapi.GetUploadURLExternalParameters{FileName: name, FileSize: len(content)})
	if err != nil || slot.FileID == "" {
		return "", translate("files.getUploadURLExternal", cmp.Or(err, errIncompleteReply))
	}
	if err := w.postContent(ctx, slot.UploadURL, content); err != nil {
		return "", err
	}
	_, err = w.api.CompleteUploadExternalContext(ctx, slackapi.CompleteUploadExternalParameters{
		Files: []slackapi.FileSummary{{ID: slot.FileID, Title: name}}, Channel: place.Channel, ThreadTimestamp: place.Thread,
	})
	if err != nil {
		return "", translate("files.completeUploadExternal", err)
	}
	return slot.FileID, nil
}

// postContent sends raw bytes. slack-go sends a form that it closes twice, which strict
// servers refuse.
func (w *webAPI) postContent(ctx context.Context, address, content string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(content))
	if err != nil || !w.isOwnHost(request.URL) {
		return errForeignUpload
	}
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("Authorization", "Bearer "+w.botToken)
	reply, err := w.client.Do(request)
	if err != nil {
		return translate("upload", err)
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return translate("upload", statusError(reply))
	}
	return nil
}

// SendFile returns the file's ID, since Slack does not name the message that shares it.
func (a *adapter) SendFile(ctx context.Context, file platform.FilePost) (string, error) {
	place, err := a.placeOfFile(ctx, file)
	if err != nil {
		return "", err
	}
	return a.web.upload(ctx, place, file.Name, cmp.Or(string(file.Content), "\n")) // Slack takes no empty file
}

func (a *adapter) FindFile(ctx context.Context, wanted platform.FilePost) (id string, err error) {
	place, err := a.placeOfFile(ctx, wanted)
	if err != nil {
		return "", err
	}
	err = a.scanOwn(ctx, place, wanted.Asked, func(m *listed) bool {
		if len(m.Files) > 0 && m.Files[0].Name == wanted.Name {
			id = m.Files[0].ID
		}
		return id == ""
	})
	return id, err
}

// placeOfFile uses the direct conversation for one person, as a private note cannot hold a file.
func (a *adapter) placeOfFile(ctx context.Context, file platform.FilePost) (adapters.Place, error) {
	if file.Only.ID == "" {
		return file.Place, nil
	}
	direct, err := a.OpenDirect(ctx, file.Place, file.Only.ID)
	switch {
	case err != nil:
		return adapters.Place{}, err
	case direct.Channel != file.Place.Channel: // a slash command can come from a direct conversation with someone else
		return adapters.Place{Channel: direct.Channel}, nil
	}
	return file.Place, nil
}
