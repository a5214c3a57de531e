package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/llm"
)

// settingFlags maps each flag that stands for a setting to that setting's key.
var settingFlags = map[string]string{"listen": "listen", "address": "address", "api-key": "api_key"}

func loadSettings(cmd *cobra.Command) (config.Config, error) {
	sources := config.Sources{Flags: map[string]string{}, Environ: os.Environ(), DotEnv: ".env", File: cmd.Flag("config").Value.String()}
	if inFabricFolder() {
		sources.DotEnv = ""
	}
	for name, key := range settingFlags {
		if flag := cmd.Flag(name); flag != nil && flag.Changed {
			sources.Flags[key] = flag.Value.String()
		}
	}
	settings, err := config.Load(sources)
	if cmd.Flag(chatCompletionsFlag) != nil && isOn(cmd, chatCompletionsFlag) {
		useChatCompletions(&settings)
	}
	return settings, err
}

func useChatCompletions(settings *config.Config) {
	settings.Model.API = string(llm.ChatCompletions)
	for name, model := range settings.Models {
		model.API = settings.Model.API
		settings.Models[name] = model
	}
}

// inFabricFolder reports whether the .env here is Fabric's, as with "parley import .".
func inFabricFolder() bool {
	home, _ := os.UserHomeDir()
	fabric, err := os.Stat(filepath.Join(home, ".config", "fabric"))
	if err != nil {
		return false
	}
	here, err := os.Stat(".")
	return err == nil && os.SameFile(here, fabric)
}
