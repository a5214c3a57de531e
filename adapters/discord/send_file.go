package discord

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// maxUpload is what Discord takes in one message, in a server without boosts.
const maxUpload = 10 << 20

func (p *poster) SendFile(ctx context.Context, file platform.FilePost) (id string, err error) {
	if len(file.Content) > maxUpload {
		return "", &adapters.RefusedError{Reason: reasonTooLarge}
	}
	if file.Only.ID != "" {
		return "", translate(p.sendDirect(ctx, file.Only, messageBody{files: []platform.Document{file.Document}}))
	}
	body := messageBody{Nonce: file.Key, EnforceNonce: true, files: []platform.Document{file.Document}}
	err = p.atPlace(ctx, file.Place, file.Asked, func(channel string) error {
		posted, err := call[wireMessage](ctx, p.rest, http.MethodPost, pathOfMessages(channel), body)
		id = posted.ID
		if err == nil && id == "" {
			return errors.New("discord: the answer to an upload names no message")
		}
		return err
	})
	return id, translate(err)
}

func (p *poster) FindFile(ctx context.Context, file platform.FilePost) (id string, err error) {
	if file.Asked == nil {
		return "", nil // only the nonce can tell
	}
	err = p.atPlace(ctx, file.Place, file.Asked, func(channel string) error {
		own, err := p.ownMessagesAfter(ctx, channel, file.Asked.ID)
		for _, message := range own {
			if len(message.Attachments) > 0 && message.Attachments[0].Filename == file.Name {
				id = message.ID
			}
		}
		return err
	})
	return id, translate(err)
}

// attachmentSlot ties an uploaded file to its message.
type attachmentSlot struct {
	ID       string `json:"id"`
	Filename string `json:"filename"`
}

// multipart is the request body for a message that has files.
func (b messageBody) multipart() (contentType string, content []byte, err error) {
	var files []*discordgo.File
	for i, document := range b.files {
		b.Attachments = append(b.Attachments, attachmentSlot{ID: strconv.Itoa(i), Filename: document.Name})
		files = append(files, &discordgo.File{Name: document.Name, Reader: bytes.NewReader(document.Content)})
	}
	return discordgo.MultipartBodyWithJSON(b, files)
}
