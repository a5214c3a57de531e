package slack

import (
	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/internal/platform"
)

// buttonAction, and the value "turn:path", stay in old messages for good.
const buttonAction = "command"

// attached puts a button in an attachment. Blocks would hide the message's text,
// and hold less of it. For no button the list is empty, which removes one.
func attached(button platform.Button) slackapi.MsgOption {
	attachments := []slackapi.Attachment{}
	if button.Label != "" {
		element := slackapi.NewButtonBlockElement(buttonAction, button.Turn+":"+button.Path, plainText(button.Label, labelLimit))
		attachments = append(attachments, slackapi.Attachment{
			Fallback: button.Label,
			Blocks:   slackapi.Blocks{BlockSet: []slackapi.Block{slackapi.NewActionBlock("", element)}},
		})
	}
	return slackapi.MsgOptionAttachments(attachments...)
}
