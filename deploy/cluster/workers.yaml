apiVersion: apps/v1
kind: Deployment
metadata:
  name: cupper-worker
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cupper-worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cupper-worker
    spec:
      automountServiceAccountToken: false
      # The Services' variables would be called CUPPER_*, as the worker's settings are.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 130
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          # The front's image: it refuses any other.
          image: cupper:0.1.0
          args: [worker]
          env:
            - name: CUPPER_NATS
              valueFrom:
                secretKeyRef: { name: cupper-nats, key: url }
            - { name: CUPPER_WORKERS, value: "2" }
            - { name: CUPPER_TOTAL_MEMORY, value: "8192" }
            - { name: CUPPER_DRAIN_SECONDS, value: "120" }
          resources:
            requests: { cpu: "2", memory: 8Gi }
            limits: { memory: 16Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: caches, mountPath: /var/lib/cupper }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: caches
          emptyDir: { sizeLimit: 12Gi }
        - name: scratch
          emptyDir: { sizeLimit: 1Gi }
---
# Needs Prometheus to scrape the front's /metrics with a token, and an adapter that offers these as external metrics.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cupper-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: cupper-worker }
  minReplicas: 1
  maxReplicas: 100
  metrics:
    # More workers while over one job waits for each.
    - type: External
      external:
        metric: { name: cupper_queued_jobs }
        target: { type: AverageValue, averageValue: "1" }
    # No fewer than are busy, though the queue is empty. The value is a worker's CUPPER_WORKERS.
    - type: External
      external:
        metric: { name: cupper_busy_workers }
        target: { type: AverageValue, averageValue: "2" }
