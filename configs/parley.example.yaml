# parley serve --config parley.yaml
#
# Every key is optional; docs/configuration.md lists them all. Flags, the
# environment and .env beat this file. Keep secrets out of it: set
# SLACK_BOT_TOKEN, SLACK_APP_TOKEN, OPENAI_API_KEY and REDIS_URL in the
# environment, or name the files that hold them.

# slack:
#   bot_token_file: /run/secrets/slack_bot_token
#   app_token_file: /run/secrets/slack_app_token

model:
  base_url: http://localhost:11434/v1 # any OpenAI-compatible server
  name: llama3.2
  temperature: 0.7 # left out, the server chooses

# Each thread is its own session...
scope: thread

# ...but in this channel all threads share one.
channels:
  C0123ABCD:
    scope: channel

history:
  max_messages: 100 # how many earlier messages a turn reads

turns:
  timeout: 10m
  drain: 20s # keep it below the time your supervisor waits after SIGTERM

log:
  level: info
  format: text
