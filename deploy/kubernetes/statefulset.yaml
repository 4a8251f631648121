# Needs two secrets:
#   kubectl create secret generic cupper-tokens --from-file=tokens
#   kubectl create secret tls cupper-tls --cert cert.pem --key key.pem
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cupper
spec:
  # Servers share no jobs, so a Service must not spread clients over several.
  replicas: 1
  serviceName: cupper
  selector:
    matchLabels:
      app.kubernetes.io/name: cupper
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cupper
    spec:
      automountServiceAccountToken: false
      # The Service's variables would be called CUPPER_*, as the server's settings are.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: cupper
          image: cupper:0.1.0
          env:
            - { name: CUPPER_TOKENS_FILE, value: /etc/cupper/tokens/tokens }
            - { name: CUPPER_TLS_CERT, value: /etc/cupper/tls/tls.crt }
            - { name: CUPPER_TLS_KEY, value: /etc/cupper/tls/tls.key }
            - { name: CUPPER_WORKERS, value: "2" }
            - { name: CUPPER_MEMORY, value: "1024" }
            - { name: CUPPER_MAX_MEMORY, value: "2048" }
            - { name: CUPPER_TOTAL_MEMORY, value: "8192" }
            # With this secret the server leaves its jobs to the workers of ../cluster.
            - name: CUPPER_NATS
              valueFrom:
                secretKeyRef: { name: cupper-nats, key: url, optional: true }
          ports:
            - { name: api, containerPort: 7878 }
          # The kubelet's gRPC probe does not speak TLS.
          readinessProbe:
            tcpSocket: { port: api }
          resources:
            requests: { cpu: "2", memory: 8Gi }
            limits: { memory: 16Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /var/lib/cupper }
            - { name: scratch, mountPath: /tmp }
            - { name: tokens, mountPath: /etc/cupper/tokens, readOnly: true }
            - { name: tls, mountPath: /etc/cupper/tls, readOnly: true }
      volumes:
        - name: scratch
          emptyDir: { sizeLimit: 1Gi }
        - name: tokens
          secret: { secretName: cupper-tokens }
        - name: tls
          secret: { secretName: cupper-tls }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
