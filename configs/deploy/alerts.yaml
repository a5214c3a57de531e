# Prometheus rules, for a scrape job named parley.
groups:
  - name: parley
    rules:
      - alert: ParleyDown
        expr: absent(up{job="parley"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No instance of Parley answers scrapes.

      - alert: ParleyDisconnected
        expr: max by (to) (parley_connected) == 0 unless on (to) parley_trouble{cause=~"full|read-only|unwritable|refused"}
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No instance reaches {{ $labels.to }}. Run parley doctor."

      - alert: ParleyStoreUnwritable
        expr: max by (cause) (parley_trouble{cause=~"full|read-only|unwritable"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The store is {{ $labels.cause }}, so messages are not taken in. Read /readyz and the log."

      # The wait lets a replica return after a failover.
      - alert: ParleyStoreLossy
        expr: max(parley_trouble{cause="lossy"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Redis may lose Parley's data. Run parley doctor.

      # "to" is a platform, or one Slack app such as slack.workspaces.acme. /readyz passes while another app works.
      - alert: ParleyRefused
        expr: max by (to) (parley_trouble{cause="refused"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The token or settings of {{ $labels.to }} are refused. /readyz names the fix."

      - alert: ParleyInstanceDisconnected
        expr: parley_connected == 0 and on (to) max by (to) (parley_connected) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not reach {{ $labels.to }}. Read its /readyz and its log."

      # A message stays in the queue while it is answered, for up to turns.timeout.
      - alert: ParleyQueueStuck
        expr: max(parley_queue_oldest_seconds) > 660
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A message has waited for longer than a turn may take.

      # Half of queue.total_depth.
      - alert: ParleyQueueFilling
        expr: max(parley_queue_messages) > 5000
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Messages come faster than they are answered.

      - alert: ParleyModelFailing
        expr: >
          sum(increase(parley_outcomes_total{outcome="model error"}[10m])) >= 3
          and
          sum(increase(parley_outcomes_total{outcome="model error"}[10m]))
            / sum(increase(parley_outcomes_total{outcome=~"delivered|model error"}[10m])) > 0.1
        labels: {severity: critical}
        annotations:
          summary: Over a tenth of questions end in a model error. Run parley doctor.

      - alert: ParleyMessagesUnanswered
        expr: sum by (platform, outcome) (increase(parley_outcomes_total{outcome=~"gave up|undeliverable|unreadable|queue full"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Messages on {{ $labels.platform }} ended as {{ $labels.outcome }}. The log has the cause."

      - alert: ParleyEventsDropped
        expr: sum by (platform, reason) (increase(parley_events_dropped_total{reason=~"undecodable|rate limited|panic"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Events from {{ $labels.platform }} were dropped: {{ $labels.reason }}. The log has the cause."

      # Discord tests an endpoint with a few wrong signatures. Slack tries one event four times.
      - alert: ParleyWebhooksRefused
        expr: sum by (platform, reason) (increase(parley_events_dropped_total{reason=~"wrong signature|wrong time"}[15m])) > 3
        labels: {severity: warning}
        annotations:
          summary: "Webhooks from {{ $labels.platform }} are refused: {{ $labels.reason }}. The log names the fix."

      - alert: ParleyModelSlow
        expr: histogram_quantile(0.95, sum by (model, le) (rate(parley_first_token_seconds_bucket[10m]))) > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The model {{ $labels.model }} often takes over 20 seconds to begin."

      # A deploy causes some; a steady stream means crashes, or a slow store or platform.
      - alert: ParleyTakeovers
        expr: sum(increase(parley_takeovers_total[10m])) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Turns keep being begun again.

      # Set this to what an hour should never cost.
      - alert: ParleyTokensHigh
        expr: sum(increase(parley_tokens_total[1h])) > 10000000
        labels: {severity: warning}
        annotations:
          summary: Token use is unusually high. Run parley usage --by user --days 1.

      - alert: ParleyBudgetNearlyUsed
        expr: max by (kind, budget) (parley_budget_fullest_ratio{kind=~"team|context"}) >= 0.8
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.kind }} has used 80% of its {{ $labels.budget }}. The console's overview says which."
