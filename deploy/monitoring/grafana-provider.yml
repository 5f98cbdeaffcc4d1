# Goes in /etc/grafana/provisioning/dashboards, and grafana-dashboard.json in the folder below.
apiVersion: 1
providers:
  - name: leanric
    type: file
    options: {path: /var/lib/grafana/dashboards}
