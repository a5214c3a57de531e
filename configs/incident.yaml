# parley serve --config configs/incident.yaml
#
# A bot for incident channels. Each channel is one session, so all its threads
# share the state below. The model keeps it up to date, and people can too:
#
#   /parley state set severity sev2
#   /parley state set action_items roll back, tell support
#   /parley state print
#
# Set the platform's tokens and the model in the environment.

scope: channel
default_context: sre

state:
  schema:
    type: object
    additionalProperties: false
    properties:
      severity:
        type: string
        enum: [sev1, sev2, sev3, sev4]
        description: How bad the incident is; sev1 is the worst
      owner:
        type: string
        description: The person who leads the response
      action_items:
        type: array
        items:
          type: string
        description: What is still to be done. Give the whole list, since it replaces the old one
