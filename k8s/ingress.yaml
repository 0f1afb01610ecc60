apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app.kubernetes.io/name: gateway}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
# It has no pods. An Ingress cannot refuse a path, but it can send it here.
apiVersion: v1
kind: Service
metadata:
  name: nowhere
spec:
  ports:
    - {name: http, port: 8000}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: magi
  annotations:
    # Events must pass as they come, and `?wait=true` is silent until the ruling.
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
    # The gateway has its own limits on size, and names them when it refuses.
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
spec:
  tls:
    - hosts: [magi.example.com]
      secretName: magi-ingress-tls
  rules:
    - host: magi.example.com
      http:
        paths:
          # Metrics need no key, so they stay inside the cluster.
          - path: /metrics
            pathType: Prefix
            backend: {service: {name: nowhere, port: {name: http}}}
          - path: /
            pathType: Prefix
            backend: {service: {name: gateway, port: {name: http}}}
