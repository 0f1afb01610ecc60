apiVersion: 1
providers:
  - {name: MAGI, type: file, options: {path: /etc/grafana/provisioning/dashboards}}
