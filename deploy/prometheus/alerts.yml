# Alerts for one arena. Every web server reports the same values, so `max` makes it safe to scrape several.
groups:
  - name: hotel
    rules:
      - alert: HotelMetricsMissing
        expr: absent(hotel_workers)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The arena or its database is down, or it refuses Prometheus. No other alert can fire.

      - alert: HotelSchedulerSilent
        expr: min(hotel_scheduler_silence_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No scheduler is running, so ladders and tournaments have stopped.

      - alert: HotelNoWorkers
        expr: max(hotel_workers) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is in contact, so nothing is built or played.

      - alert: HotelJobsWaiting
        expr: max by (queue) (hotel_queue_wait_seconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Jobs wait in {{ $labels.queue }}. Add workers with its runtimes, or check Redis.

      - alert: HotelJobAbandoned
        expr: max by (kind) (delta(hotel_jobs{state="abandoned"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.kind }} failed five times. Read its error under Workers and jobs.

      # The worker "" has the totals of workers that have gone.
      - record: worker:hotel_attempts:increase1h
        expr: max by (worker, kind, outcome) (increase(hotel_attempts_total{worker!=""}[1h]))
      - record: worker:hotel_matches:increase1h
        expr: sum by (worker) (worker:hotel_attempts:increase1h{kind="match", outcome="done"})
      - record: worker:hotel_timeouts:increase1h
        expr: max by (worker) (increase(hotel_faults_total{kind="timeout", worker!=""}[1h]))

      - alert: HotelWorkerFailing
        expr: |
          (sum by (worker) (worker:hotel_attempts:increase1h{outcome=~"failed|expired"}) >= 5)
            / sum by (worker) (worker:hotel_attempts:increase1h) > 0.2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of the attempts of {{ $labels.worker }} fail. Read its log.

      # A slow bot runs out of time on every worker, so each worker is compared with the rest.
      - alert: HotelWorkerSlow
        expr: |
          (worker:hotel_timeouts:increase1h >= 10) / worker:hotel_matches:increase1h
            > 3 * (scalar(sum(worker:hotel_timeouts:increase1h)) - worker:hotel_timeouts:increase1h)
                / (scalar(sum(worker:hotel_matches:increase1h)) - worker:hotel_matches:increase1h)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Bots run out of time far more often on {{ $labels.worker }}. It is slow or overloaded.
