# Migrates the database. Until that is done, the other pods refuse to start and are restarted.
apiVersion: batch/v1
kind: Job
metadata:
  name: hotel-setup
  namespace: hotel
  labels: {app.kubernetes.io/part-of: hotel-platform}
spec:
  # Gone after an hour, with the token and the link in its log. The next apply runs it again.
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: setup
          image: hotel-arena
          args: [admin, setup]
