apiVersion: apps/v1
kind: Deployment
metadata:
  name: hotel-scheduler
  namespace: hotel
  labels: {app.kubernetes.io/part-of: hotel-platform}
spec:
  replicas: 1
  selector:
    matchLabels: {app: hotel-scheduler}
  template:
    metadata:
      labels: {app: hotel-scheduler}
    spec:
      containers:
        - name: scheduler
          image: hotel-arena
          args: [scheduler]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
