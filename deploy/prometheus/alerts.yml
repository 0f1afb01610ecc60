# MagiServiceDown needs the labels that prometheus.yml gives: job="magi", and `service`.
groups:
  - name: magi
    rules:
      - alert: MagiServiceDown
        # Not `up == 0`: a container that has stopped is no longer a target at all.
        expr: |
          count by (service) (last_over_time(up{job="magi"}[1d]))
          unless count by (service) (up{job="magi"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.service }} answers. Read its log, and run `magi doctor`.

      - alert: MagiCasesFailing
        expr: |
          sum(rate(magi_cases_total{status="failed"}[10m])) / sum(rate(magi_cases_total[10m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: '{{ $value | humanizePercentage }} of cases fail. See the abstentions by cause.'

      - alert: MagiModelKeyRefused
        # A counter is born at 1, which `increase` does not see.
        expr: |
          sum by (model) (
            increase(magi_model_calls_total{outcome="bad_key"}[15m]) > 0
            or (
              magi_model_calls_total{outcome="bad_key"}
              unless magi_model_calls_total{outcome="bad_key"} offset 15m
            )
          )
        labels: {severity: critical}
        annotations:
          summary: The key for {{ $labels.model }} is missing or refused. Replace it.

      - alert: MagiPoisonMessage
        expr: |
          sum by (queue) (
            increase(magi_jobs_total{outcome="poison"}[1h]) > 0
            or (magi_jobs_total{outcome="poison"} unless magi_jobs_total{outcome="poison"} offset 1h)
          )
        labels: {severity: warning}
        annotations:
          summary: A message in {{ $labels.queue }} could never be handled. Find "job given up" or "unreadable entry" in its service's log.

      - alert: MagiPolicyVoid
        expr: |
          sum by (council) (
            increase(magi_screenings_total{outcome="void"}[1h]) > 0
            or (magi_screenings_total{outcome="void"} unless magi_screenings_total{outcome="void"} offset 1h)
          )
        labels: {severity: warning}
        annotations:
          summary: The policy of {{ $labels.council }} no longer fits it, so its rulings wait for people. Calibrate it again.

      - alert: MagiSeatAbstaining
        expr: |
          sum by (seat) (rate(magi_abstentions_total[15m]))
          / sum by (seat) (rate(magi_votes_total[15m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.seat }} abstains from {{ $value | humanizePercentage }} of votes.'

      - alert: MagiRulingsSlow
        expr: |
          histogram_quantile(0.95, sum by (le) (rate(magi_case_seconds_bucket{mode="judge"}[10m]))) > 90
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One ruling in twenty takes over 90 s, half of the default deadline.

      - alert: MagiQueueBacklog
        # Each replica reports the whole queue.
        expr: max by (queue) (magi_queue_lag) > 100
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value }} messages wait in {{ $labels.queue }}. Add replicas of its service.'

      - alert: MagiJobsFailing
        expr: sum by (queue) (rate(magi_jobs_total{outcome="failed"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Work in {{ $labels.queue }} keeps failing and coming back. Read its service's log.

      - alert: MagiRefusingRequests
        expr: sum(rate(magi_refusals_total{code="unavailable"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Requests are refused as unavailable. Check the queue, the store and NATS.

      - alert: MagiStoreFilling
        expr: max(magi_store_used_ratio) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            The case log is {{ $value | humanizePercentage }} full, and at 100% new cases are refused.
            Set MAGI_ARCHIVE_URL or MAGI_RETENTION_DAYS, or raise MAGI_MAX_STORE_BYTES.

      - alert: MagiArchiveFailing
        expr: max(magi_archive_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Closed cases cannot be moved to the archive, so the store grows. Run magi doctor.
