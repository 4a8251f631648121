apiVersion: v1
kind: Service
metadata:
  name: cupper
spec:
  selector:
    app.kubernetes.io/name: cupper
  ports:
    - { name: api, port: 7878, targetPort: api, appProtocol: https }
