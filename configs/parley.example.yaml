# parley serve --config parley.yaml
#
# Every key is optional; docs/configuration.md lists them all. Flags, the
# environment and .env beat this file. Keep secrets out of it: set
# SLACK_BOT_TOKEN, SLACK_APP_TOKEN, DISCORD_BOT_TOKEN, OPENAI_API_KEY and
# REDIS_URL in the environment, or name the files that hold them.

# slack:
#   bot_token_file: /run/secrets/slack_bot_token
#   app_token_file: /run/secrets/slack_app_token
#   workspaces: # further apps, one for each workspace
#     labs: {bot_token_file: /run/secrets/labs_bot, app_token_file: /run/secrets/labs_app}

model:
  base_url: http://localhost:11434/v1 # any OpenAI-compatible server
  name: llama3.2
  temperature: 0.7 # left out, the server chooses
  # price: {input: 0.25, cached_input: 0.025, output: 2.00} # per million tokens

# Further models, which people pick with "model use large". See docs/models.md.
models:
  large:
    name: llama3.3 # with no base_url, on the server above
# fallback_model: large

# Whose messages in a thread are answered without a mention.
follow: asker

# Each thread is its own session...
scope: thread

# ...but in this channel all threads share one.
channels:
  C0123ABCD:
    scope: channel

history:
  max_messages: 100 # how many earlier messages a turn reads
  max_tokens: 8000 # keep it below the model's context window
  summary: true # fold older turns into a summary
  # retention_days: 90

# The model keeps a topic and notes for each session. incident.yaml gives the
# state another type; see docs/conversations.md.
state:
  tool: true

# access:
#   admins: [U0123ABCD]
#   deny:
#     channels: [C0456EFGH]

# limits:
#   user:
#     turns_per_hour: 60
#   team:
#     tokens_per_day: 5000000
#     cost_per_month: 1500 # needs a price for every model
#   users: # own limits; also channels, contexts and teams
#     U0123ABCD: {turns_per_hour: 200}

# One library for a Slack workspace and a Discord server.
# teams:
#   acme: [T0123ABCD, 123456789012345678]

turns:
  timeout: 10m
  drain: 20s # keep it below the time your supervisor waits after SIGTERM

log:
  level: info
  format: text
