# The front and the workers reach the broker and DNS, and nothing else.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cupper-to-nats
spec:
  podSelector:
    matchExpressions:
      - { key: app.kubernetes.io/name, operator: In, values: [cupper, cupper-worker] }
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: cupper-nats
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
---
# Whoever reaches the broker with its password can read every program and give any verdict.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cupper-nats
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: cupper-nats
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: app.kubernetes.io/name, operator: In, values: [cupper, cupper-worker] }
      ports:
        - { port: nats }
