apiVersion: apps/v1
kind: Deployment
metadata:
  name: hotel-worker
  namespace: hotel-workers
spec:
  selector:
    matchLabels: {app: hotel-worker}
  template:
    metadata:
      labels: {app: hotel-worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # An unmasked /proc is allowed only in a user namespace.
      hostUsers: false
      # The pod's pause process then reaps orphans, as Docker's --init does.
      shareProcessNamespace: true
      containers:
        - name: worker
          image: hotel-arena-worker
          args: [worker, --slots, "1"]
          env: [{name: HOTEL_URL, value: "http://hotel-web.hotel.svc:8000"}]
          envFrom: [{secretRef: {name: hotel-worker}}]
          # A build may run while a match's bots are paused.
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {memory: 5Gi}
          # What bubblewrap needs to make its own, stricter sandboxes: see docs/sandbox.md.
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            procMount: Unmasked
            seccompProfile: {type: Localhost, localhostProfile: hotel-worker.json}
            # Delete this line if the nodes have no AppArmor.
            appArmorProfile: {type: Localhost, localhostProfile: hotel-worker}
