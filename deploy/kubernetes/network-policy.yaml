# Only the HTTP port is let in, which keeps each node's broker to itself.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rezhorde
spec:
  podSelector:
    matchLabels: {app: rezhorde}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: 8080}
