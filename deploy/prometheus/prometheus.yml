global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # One job is one swarm. In Compose, the service's name resolves to every running replica.
  - job_name: golfd
    dns_sd_configs:
      - names: [peer]
        type: A
        port: 8946
        refresh_interval: 5s
