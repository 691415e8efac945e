# promtool test rules src/test/prometheus/alerts-test.yml
rule_files:
  - ../../../prometheus/alerts.yml

tests:
  - name: the miss rate is taken over all copies and reasons
    interval: 1m
    input_series:
      - {series: 'kmerge_readings_total{job="a",instance="1"}', values: 0+900x30}
      - {series: 'kmerge_readings_total{job="a",instance="2"}', values: 0+100x30}
      - {series: 'kmerge_unmatched_total{job="a",instance="1",join="stations",reason="no_match"}', values: 0+40x30}
      - {series: 'kmerge_unmatched_total{job="a",instance="2",join="stations",reason="null_key"}', values: 0+40x30}
      - {series: 'kmerge_unmatched_total{job="a",instance="2",join="regions",reason="no_match"}', values: 0+40x30}
      - {series: 'kmerge_unmatched_total{job="a",instance="1",reason="bad_record"}', values: 0+200x30}
      - {series: 'kmerge_readings_total{job="quiet"}', values: 0x30}
      - {series: 'kmerge_unmatched_total{job="quiet",join="stations",reason="bad_record"}', values: 0+1x30}
    alert_rule_test:
      - {eval_time: 5m, alertname: KmergeMissRate, exp_alerts: []}
      - eval_time: 20m
        alertname: KmergeMissRate
        exp_alerts:
          - exp_labels: {job: a, join: stations, severity: warning}
            exp_annotations:
              summary: 8% of the readings of a become dead letters in the join stations. `kmerge unmatched` lists their keys.
          - exp_labels: {job: a, severity: warning}
            exp_annotations:
              summary: 20% of the readings of a become dead letters before any join. `kmerge unmatched` lists their keys.

  - name: a stale table is reported once, and an empty one not at all
    interval: 1m
    input_series:
      - {series: 'kmerge_table_age_seconds{job="a",instance="1",join="stations"}', values: 88800+60x30}
      - {series: 'kmerge_table_age_seconds{job="a",instance="2",join="stations"}', values: 88800+60x30}
      - {series: 'kmerge_table_age_seconds{job="a",instance="1",join="regions"}', values: 3600+60x30}
      - {series: 'kmerge_table_age_seconds{job="a",instance="1",join="empty"}', values: NaN+0x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: KmergeTableStale
        exp_alerts:
          - exp_labels: {job: a, join: stations, severity: warning}
            exp_annotations:
              summary: The newest row of the table stations of a is 1d 1h 0m 0s old. Check what writes to its topic.

  - name: lag is reported where it is large and does not shrink
    interval: 1m
    input_series:
      - {series: 'kmerge_lag{job="stuck",instance="1",topic="readings"}', values: 50000x30}
      - {series: 'kmerge_lag{job="stuck",instance="2",topic="readings"}', values: 50000x30}
      - {series: 'kmerge_lag{job="backfill",topic="readings"}', values: 900000-20000x30}
      - {series: 'kmerge_lag{job="well",topic="readings"}', values: 300x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: KmergeLagging
        exp_alerts:
          - exp_labels: {job: stuck, topic: readings, severity: warning}
            exp_annotations:
              summary: stuck is 50k offsets behind in readings, and is not catching up.

  - name: repeated keys are reported only where validate refuses them
    interval: 1m
    input_series:
      - {series: 'kmerge_table_repeated_keys{job="a",instance="1",join="stations",validate="many_to_one"}', values: 2x30}
      - {series: 'kmerge_table_repeated_keys{job="a",instance="2",join="stations",validate="many_to_one"}', values: 1x30}
      - {series: 'kmerge_table_repeated_keys{job="a",instance="1",join="sensors",validate="many_to_many"}', values: 70x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: KmergeRepeatedKeys
        exp_alerts:
          - exp_labels: {job: a, join: stations, severity: warning}
            exp_annotations:
              summary: >-
                The table stations of a repeats 3 of its keys, and `validate` refuses their readings.
                The monitor page names them.

  - name: a job is down once its last copy is gone
    interval: 1m
    input_series:
      - {series: 'kmerge_ready{job="gone",instance="1"}', values: 1 1 stale}
      - {series: 'kmerge_ready{job="halved",instance="1"}', values: 1 1 stale}
      - {series: 'kmerge_ready{job="halved",instance="2"}', values: 1x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: KmergeDown
        exp_alerts:
          - exp_labels: {job: gone, severity: critical}
            exp_annotations:
              summary: No copy of gone is joining.
