# The server opens no connection of its own, unless it has a broker.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cupper
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: cupper
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - { port: api }
