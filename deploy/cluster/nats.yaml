# With the manifests in ../kubernetes, these make a cluster. They need one more secret, before the front starts:
#   password=p$(openssl rand -hex 32)
#   kubectl create secret generic cupper-nats --from-literal password=$password \
#     --from-literal url=nats://cupper:$password@cupper-nats:4222
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cupper-nats
spec:
  # The broker holds nothing that the front cannot send again, so it needs no volume that lasts. Two brokers at once
  # would not know of each other.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels:
      app.kubernetes.io/name: cupper-nats
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cupper-nats
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: nats
          image: nats:2.9
          args: [--jetstream, --store_dir, /data, --user, cupper, --pass, $(PASSWORD)]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: { name: cupper-nats, key: password }
          ports:
            - { name: nats, containerPort: 4222 }
          readinessProbe:
            tcpSocket: { port: nats }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - name: data
          emptyDir: { sizeLimit: 20Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: cupper-nats
spec:
  selector:
    app.kubernetes.io/name: cupper-nats
  ports:
    - { name: nats, port: 4222, targetPort: nats }
