apiVersion: v1
kind: Service
metadata:
  name: glisk
spec:
  ports:
    - {name: http, port: 8080, targetPort: http}
