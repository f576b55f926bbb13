apiVersion: v1
kind: Service
metadata:
  name: rezhorde
spec:
  selector: {app: rezhorde}
  ports:
    - {name: http, port: 8080, targetPort: http}
