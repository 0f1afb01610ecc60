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
# Any controller will do that passes WebSockets, buffers no responses, takes bodies of 32 MiB, and
# lets a response be silent for an hour, as `?wait=true` is until the ruling.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: magi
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
