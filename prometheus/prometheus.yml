# What `docker compose --profile prometheus up` loads. Give each kmerge job a job_name of its own, with all its copies.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: kmerge
    static_configs:
      - targets: ["kmerge:8080"]
