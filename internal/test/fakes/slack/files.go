package slack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// File is a file that a person attaches, or that the bot uploaded.
type File struct {
	Name string
	// Type defaults to text/plain.
	Type    string
	Content []byte
	// ExternalURL makes it a link to another service.
	ExternalURL string
	// Stub leaves all but the ID out of events, as Slack Connect does.
	Stub bool
	// RedirectTo is where its download is sent on to.
	RedirectTo string

	id string
	// announced is the length that an upload was begun with.
	announced int
	shared    bool
	deleted   bool
}

type slackWireFile struct {
	ID       string `json:"id"`
	Name     string `json:"name,omitempty"`
	Type     string `json:"mimetype,omitempty"`
	Size     int    `json:"size,omitempty"`
	URL      string `json:"url_private,omitempty"`
	Download string `json:"url_private_download,omitempty"`
	External bool   `json:"is_external,omitempty"`
	Access   string `json:"file_access,omitempty"`
	Mode     string `json:"mode,omitempty"`
}

func (s *Server) addFile(file File) *File {
	file.id, file.Type = s.newID("F"), cmp.Or(file.Type, "text/plain")
	s.files[file.id] = &file
	return &file
}

func (s *Server) wireFile(f File) slackWireFile {
	if f.deleted {
		return slackWireFile{ID: f.id, Mode: "tombstone"}
	}
	if f.Stub {
		return slackWireFile{ID: f.id, Access: "check_file_info"}
	}
	wire := slackWireFile{ID: f.id, Name: f.Name, Type: f.Type, Size: len(f.Content), URL: f.ExternalURL, External: f.ExternalURL != ""}
	if !wire.External {
		wire.URL = s.server.URL + "/files-pri/" + f.id
		wire.Download = s.server.URL + "/files-pri/download/" + f.id
	}
	return wire
}

func (s *Server) filesInfo(r slackRequest) slackAnswer {
	file := s.files[r.Get("file")]
	if file == nil {
		return slackAnswer{Error: "file_not_found"}
	}
	whole := *file
	whole.Stub = false
	return slackAnswer{File: s.wireFile(whole)}
}

// Downloads counts the requests for a file's content.
func (s *Server) Downloads() (n int) {
	s.Locked(func() { n = s.downloads })
	return n
}

// serveFile sends whoever may not read a file to the sign-in page.
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	var file *File
	allowed := r.Header.Get("Authorization") == "Bearer "+s.App.BotToken
	s.Change(func() {
		s.downloads++
		file, allowed = s.files[r.PathValue("file")], allowed && s.granted("files:read")
	})
	switch {
	case !allowed:
		http.Redirect(w, r, "/?redir="+url.QueryEscape(r.URL.Path), http.StatusFound)
	case file == nil:
		http.NotFound(w, r)
	case file.RedirectTo != "":
		http.Redirect(w, r, file.RedirectTo, http.StatusFound)
	case file.Type == "application/pdf" && !strings.Contains(r.URL.Path, "/download/"):
		// Slack sends a PDF's url_private on to slack-files.com. Another name for this
		// server stands in for that host, so that no test leaves the machine.
		http.Redirect(w, r, strings.Replace(s.server.URL, "127.0.0.1", "localhost", 1)+"/signed/"+file.id, http.StatusFound)
	default:
		w.Header().Set("Content-Type", file.Type)
		w.Header().Set("Content-Disposition", "attachment")
		_, _ = w.Write(file.Content) // The client may have gone.
	}
}

func slackServeSignIn(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "<!DOCTYPE html><title>Sign in</title>")
}

func (s *Server) filesGetUploadURL(r slackRequest) slackAnswer {
	length, _ := strconv.Atoi(r.Get("length"))
	if r.Get("filename") == "" || length <= 0 {
		return slackAnswer{Error: "invalid_arguments"}
	}
	file := s.addFile(File{Name: r.Get("filename"), announced: length})
	return slackAnswer{FileID: file.id, UploadURL: s.server.URL + "/upload/" + file.id}
}

// slackReadUpload takes raw bytes or a form. A form that is closed twice is refused, as
// strict parsers of multipart bodies do.
func slackReadUpload(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	_, boundary, isForm := strings.Cut(r.Header.Get("Content-Type"), "multipart/form-data; boundary=")
	if err != nil || !isForm {
		return body, err
	}
	if bytes.Count(body, []byte("--"+boundary+"--")) != 1 {
		return nil, errors.New("the form must be closed once")
	}
	part, err := multipart.NewReader(bytes.NewReader(body), boundary).NextPart()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(part)
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	content, err := slackReadUpload(r)
	status := http.StatusBadRequest
	s.Change(func() {
		if file := s.files[r.PathValue("file")]; err == nil && file != nil && file.announced == len(content) {
			file.Content, status = content, http.StatusOK
		}
	})
	w.WriteHeader(status)
}

func (s *Server) filesCompleteUpload(r slackRequest) slackAnswer {
	var named []slackWireFile
	if json.Unmarshal([]byte(r.Get("files")), &named) != nil || len(named) != 1 {
		return slackAnswer{Error: "invalid_arguments"}
	}
	file, c := s.files[named[0].ID], s.channels[r.Get("channel_id")]
	switch {
	case file == nil || file.Content == nil || file.shared:
		return slackAnswer{Error: "file_not_found"}
	case c == nil:
		return slackAnswer{Error: "channel_not_found"}
	}
	file.shared = true
	if s.postAsBot(c, r.Get("thread_ts"), slackContent{files: []File{*file}}, Metadata{}) == nil {
		return slackAnswer{Error: "thread_not_found"}
	}
	return slackAnswer{Files: named}
}
