// Command parley is a self-hosted LLM chat bot for Slack and Discord.
package main

import (
	"os"

	"github.com/parley/parley/internal/cli"
)

func main() { os.Exit(cli.Main()) }
