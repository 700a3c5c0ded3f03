apiVersion: 1
providers:
  - name: golfd
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
