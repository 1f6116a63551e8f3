# Needs KEDA, and a Prometheus that scrapes the web server: see ../prometheus/prometheus.yml.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: hotel-worker
  namespace: hotel-workers
spec:
  scaleTargetRef: {name: hotel-worker}
  minReplicaCount: 1
  maxReplicaCount: 20
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        query: sum(max by (queue) (hotel_queue_depth))
        # Waiting jobs for each worker. A ladder always keeps one waiting for each slot, so this
        # must be above the number of running ladders, or they alone would take every replica.
        threshold: "4"
