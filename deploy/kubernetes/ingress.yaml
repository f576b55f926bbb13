# An example, in ingress-nginx's annotations. Give another controller the same timeouts, and let it repeat no POST.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: rezhorde
  annotations:
    nginx.ingress.kubernetes.io/proxy-connect-timeout: "1"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "15"
    nginx.ingress.kubernetes.io/proxy-body-size: 8m
spec:
  ingressClassName: nginx
  tls:
    - {hosts: [horde.example.org], secretName: rezhorde-tls}
  rules:
    - host: horde.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: rezhorde, port: {name: http}}
---
# A player's socket is never silent for 3 s, unless its node is lost.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: rezhorde-play
  annotations:
    nginx.ingress.kubernetes.io/proxy-connect-timeout: "1"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3"
spec:
  ingressClassName: nginx
  tls:
    - {hosts: [horde.example.org], secretName: rezhorde-tls}
  rules:
    - host: horde.example.org
      http:
        paths:
          - path: /mqtt
            pathType: Prefix
            backend:
              service: {name: rezhorde, port: {name: http}}
          - path: /api/game
            pathType: Exact
            backend:
              service: {name: rezhorde, port: {name: http}}
