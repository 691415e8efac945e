# Counters and table sizes are each copy's own, so they are summed. Lag and table age are the whole job's on every copy.
groups:
  - name: kmerge
    rules:
      - alert: KmergeMissRate
        expr: |
          sum by (job, join) (rate(kmerge_unmatched_total[5m]))
            / on (job) group_left () (sum by (job) (rate(kmerge_readings_total[5m])) > 0)
            > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the readings of {{ $labels.job }} become dead letters
            {{ with $labels.join }}in the join {{ . }}{{ else }}before any join{{ end }}.
            `kmerge unmatched` lists their keys.

      - alert: KmergeTableStale
        expr: max by (job, join) (kmerge_table_age_seconds) > 24 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The newest row of the table {{ $labels.join }} of {{ $labels.job }} is {{ $value | humanizeDuration }} old.
            Check what writes to its topic.

      # A backlog that is shrinking needs nobody.
      - alert: KmergeLagging
        expr: |
          max by (job, topic) (kmerge_lag) > 10000
            unless max by (job, topic) (kmerge_lag) < 0.95 * max by (job, topic) (kmerge_lag offset 10m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.job }} is {{ $value | humanize }} offsets behind in {{ $labels.topic }}, and is not catching up.'

      - alert: KmergeRepeatedKeys
        expr: sum by (job, join) (kmerge_table_repeated_keys{validate=~".+_to_one"} > 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The table {{ $labels.join }} of {{ $labels.job }} repeats {{ $value }} of its keys, and `validate` refuses
            their readings. The monitor page names them.

      # Without a copy there are no metrics, so none of the alerts above would fire.
      - alert: KmergeDown
        expr: max by (job) (max_over_time(kmerge_ready[1d])) unless max by (job) (kmerge_ready) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No copy of {{ $labels.job }} is joining.
