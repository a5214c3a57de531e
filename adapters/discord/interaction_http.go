package discord

import (
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters/internal/webhook"
)

const (
	signatureHeader = "X-Signature-Ed25519"
	signedAtHeader  = "X-Signature-Timestamp"
	publicKeyFix    = "set DISCORD_PUBLIC_KEY to the Public Key under the application's General Information in the Developer Portal"
)

// Routes is empty without a public key: interactions then come over the gateway.
func (a *adapter) Routes() map[string]http.Handler {
	if a.config.PublicKey == "" {
		return nil
	}
	signing := webhook.Signing{SignatureHeader: signatureHeader, TimeHeader: signedAtHeader, Matches: a.signed, Fix: publicKeyFix, Drops: a.drops}
	return map[string]http.Handler{"POST /discord/interactions": webhook.Handler(signing, a.answerSigned)}
}

func parsePublicKey(text string) (ed25519.PublicKey, error) {
	key, err := hex.DecodeString(text)
	if err != nil || len(key) != ed25519.PublicKeySize {
		return nil, errors.New("discord: the public key must be the 64 hexadecimal digits under General Information in the Developer Portal")
	}
	return key, nil
}

// signed reports whether Discord signed a request.
func (a *adapter) signed(header http.Header, body []byte) bool {
	signature, signatureErr := hex.DecodeString(header.Get(signatureHeader))
	key, keyErr := parsePublicKey(a.config.PublicKey)
	return errors.Join(signatureErr, keyErr) == nil && ed25519.Verify(key, append([]byte(header.Get(signedAtHeader)), body...), signature)
}

// answerSigned writes the first response, or returns the status to refuse with.
func (a *adapter) answerSigned(w http.ResponseWriter, r *http.Request, body []byte) (status int) {
	x := a.newExchange(body)
	switch {
	case x == nil:
		return http.StatusBadRequest
	case x.interactions == nil:
		return http.StatusServiceUnavailable
	case x.in.Type == discordgo.InteractionPing:
		webhook.Answer(w, &firstResponse{Type: discordgo.InteractionResponsePong})
		return http.StatusOK
	case x.in.Type != discordgo.InteractionApplicationCommandAutocomplete && x.losesElection(r.Context()):
		return http.StatusConflict // a repeat of a request that was already served
	}
	x.elected = true // Discord sends a request to one instance alone
	written := make(chan struct{})
	x.respond = func(_ context.Context, response firstResponse) bool {
		defer close(written)
		return webhook.Answer(w, &response)
	}
	if !x.start(r.Context()) {
		return http.StatusServiceUnavailable
	}
	<-written // every exchange responds once, by its due time
	return http.StatusOK
}
