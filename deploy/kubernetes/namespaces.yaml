apiVersion: v1
kind: Namespace
metadata:
  name: hotel
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# A worker meets the level `restricted` in all but its unmasked /proc, which `baseline` forbids too.
apiVersion: v1
kind: Namespace
metadata:
  name: hotel-workers
  labels:
    pod-security.kubernetes.io/enforce: privileged
