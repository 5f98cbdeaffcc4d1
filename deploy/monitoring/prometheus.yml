# Goes in one folder with alerts.yml, such as /etc/prometheus.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: ric
    metrics_path: /ric/v1/metrics
    # The RIC's token, from its state volume. Only the RIC's user, 10001, may read the file.
    authorization: {credentials_file: /var/lib/leanric/state/token}
    static_configs: [{targets: ["ric:8080"]}]

  # These need no token, but must listen beyond loopback: LEANRIC_HOST=0.0.0.0.
  - job_name: e2-node
    metrics_path: /ric/v1/metrics
    static_configs: [{targets: ["e2-node:8080"]}]

  - job_name: es-xapp
    metrics_path: /ric/v1/metrics
    static_configs: [{targets: ["es-xapp:8080"]}]

  - job_name: vran-xapp
    metrics_path: /ric/v1/metrics
    static_configs: [{targets: ["vran-xapp:8080"]}]
