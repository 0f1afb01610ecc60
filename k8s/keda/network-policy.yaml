apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: keda, namespace: magi}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: keda}}}]
      ports: [{port: 8222}]
