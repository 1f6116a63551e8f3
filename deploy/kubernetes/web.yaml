apiVersion: apps/v1
kind: Deployment
metadata:
  name: hotel-web
  namespace: hotel
  labels: {app.kubernetes.io/part-of: hotel-platform}
spec:
  replicas: 2
  selector:
    matchLabels: {app: hotel-web}
  template:
    metadata:
      labels: {app: hotel-web}
    spec:
      containers:
        - name: web
          image: hotel-arena
          args: [web, --host, 0.0.0.0]
          ports: [{name: http, containerPort: 8000}]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 20
          # Not /readyz: the site is of use without Redis or a scheduler.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
---
apiVersion: v1
kind: Service
metadata:
  name: hotel-web
  namespace: hotel
spec:
  selector: {app: hotel-web}
  ports: [{name: http, port: 8000, targetPort: http}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: hotel-web
  namespace: hotel
  annotations:
    # The default of ingress-nginx is 1 MiB. Another controller may need its own setting.
    nginx.ingress.kubernetes.io/proxy-body-size: 256m
spec:
  tls: [{hosts: [arena.example], secretName: hotel-tls}]
  rules:
    - host: arena.example
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: hotel-web, port: {name: http}}
