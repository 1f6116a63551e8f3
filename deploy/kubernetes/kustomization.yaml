# docs/deploy.md says what to change here, and which secrets to make first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespaces.yaml, web.yaml, scheduler.yaml, worker.yaml, scaling.yaml, setup.yaml]
images:
  - {name: hotel-arena, newName: registry.example/hotel-arena, newTag: 0.2.0}
  - {name: hotel-arena-worker, newName: registry.example/hotel-arena-worker, newTag: 0.2.0}
configMapGenerator:
  - name: hotel-platform
    namespace: hotel
    literals:
      - HOTEL_URL=https://arena.example
      - HOTEL_ALLOWED_HOSTS=hotel-web,hotel-web.hotel,hotel-web.hotel.svc,hotel-web.hotel.svc.cluster.local
      - HOTEL_TRUSTED_PROXIES=1
patches:
  - path: platform-pod.yaml
    target: {labelSelector: app.kubernetes.io/part-of=hotel-platform}
