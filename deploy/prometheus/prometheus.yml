# For compose.yaml. Elsewhere, keep the jobs' names: the alerts go by them.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: orrery
    static_configs:
      - targets: ["node-0:7401", "node-1:7401"]
  - job_name: haproxy
    static_configs:
      - targets: ["haproxy:8404"]
