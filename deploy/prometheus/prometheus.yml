# What to add to your Prometheus. Any one web server reports on the whole arena.
rule_files: [alerts.yml]
scrape_configs:
  - job_name: hotel
    scrape_interval: 30s
    # This file holds the value of HOTEL_METRICS_TOKEN.
    authorization: {credentials_file: hotel-metrics-token}
    # Outside Kubernetes, name the arena's domain here, and add `scheme: https`.
    static_configs:
      - targets: ["hotel-web.hotel.svc:8000"]
