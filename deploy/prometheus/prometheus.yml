global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: magi
    # By DNS, so that every replica of a service is found.
    dns_sd_configs:
      - names: [gatekeeper, melchior, balthasar, casper, agents, judge, gateway, recorder]
        type: A
        port: 8000
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
