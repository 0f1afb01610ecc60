apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-dns-and-nats
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: [{podSelector: {matchLabels: {app.kubernetes.io/name: nats}}}]
      ports: [{port: 4222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector: {matchLabels: {magi/publisher: "true"}}
      ports: [{port: 4222}]
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: nats}}}]
      ports: [{port: 6222}]
  egress:
    - to: [{podSelector: {matchLabels: {app.kubernetes.io/name: nats}}}]
      ports: [{port: 6222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: postgres}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: recorder}}}]
      ports: [{port: 5432}]
---
# To any address, so that a managed database works too. On 443, it fetches a model for precedents.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: recorder
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: recorder}}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}, {port: 443}]
---
# From anywhere, since its keys guard it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: gateway}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8000}]
---
# Add the port of a model server, an MCP server, a webhook or a mail server that is not on 443.
# The gateway calls the OpenID provider and Slack.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: models-and-webhooks
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [persona, gatekeeper, judge, gateway]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: monitoring
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {magi/monitoring: "true"}}}]
      ports: [{port: 8000}, {port: 8222}]
  egress:
    # Traces, as OTLP over HTTP.
    - to: [{namespaceSelector: {matchLabels: {magi/monitoring: "true"}}}]
      ports: [{port: 4318}]
