# What the pods of the web server, the scheduler and the set-up have in common.
- op: add
  path: /spec/template/spec/automountServiceAccountToken
  value: false
# Otherwise the service hotel-web would add variables that look like settings.
- op: add
  path: /spec/template/spec/enableServiceLinks
  value: false
- op: add
  path: /spec/template/spec/volumes
  value: [{name: tmp, emptyDir: {}}]
- op: add
  path: /spec/template/spec/containers/0/volumeMounts
  value: [{name: tmp, mountPath: /tmp}]
- op: add
  path: /spec/template/spec/containers/0/envFrom
  value: [{configMapRef: {name: hotel-platform}}, {secretRef: {name: hotel-platform}}]
# Named, so that a pod cannot start without them and keep an arena on its own short-lived disk.
- op: add
  path: /spec/template/spec/containers/0/env
  value:
    - {name: HOTEL_DATA, value: /tmp/data}
    - {name: HOTEL_DATABASE_URL, valueFrom: {secretKeyRef: {name: hotel-platform, key: HOTEL_DATABASE_URL}}}
    - {name: HOTEL_S3_BUCKET, valueFrom: {secretKeyRef: {name: hotel-platform, key: HOTEL_S3_BUCKET}}}
    - {name: HOTEL_SECRET_KEY, valueFrom: {secretKeyRef: {name: hotel-platform, key: HOTEL_SECRET_KEY}}}
- op: add
  path: /spec/template/spec/containers/0/securityContext
  value:
    runAsNonRoot: true
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
    seccompProfile: {type: RuntimeDefault}
